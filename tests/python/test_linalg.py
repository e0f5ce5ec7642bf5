"""svd, svdvals, pinv and lstsq against numpy.linalg."""

from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library
from samples import CASES, CUTOFF, assert_close, assert_orthonormal, double, of_rank, random

Shape = tuple[int, ...]
EMPTY = [(0, 3), (3, 0), (0, 0), (0, 4, 3), (2, 0, 4, 3), (2, 3, 0, 4)]


@pytest.mark.parametrize("full", [True, False])
@pytest.mark.parametrize(("shape", "rank"), CASES + [(shape, 0) for shape in [(4, 3), *EMPTY]])
def test_svd(lib: Library, dtype: str, shape: Shape, rank: int, full: bool) -> None:
    a = of_rank(shape, rank, dtype)
    u, s, vh = lib.call(resla.svd, a, full_matrices=full)
    expected = np.linalg.svd(a, full_matrices=full)
    assert [(x.shape, x.dtype) for x in (u, s, vh)] == [(x.shape, x.dtype) for x in expected]
    assert_close(s, expected.S)
    k = s.shape[-1]
    assert_close((double(u)[..., :k] * s[..., None, :]) @ vh[..., :k, :], a, dtype)
    assert_orthonormal(u)
    assert_orthonormal(vh)


def test_values_alone(lib: Library, dtype: str) -> None:
    a = of_rank((2, 8, 5), 3, dtype)
    assert_close(lib.call(resla.svdvals, a), np.linalg.svdvals(a))
    assert_close(lib.call(resla.svd, a, compute_uv=False), np.linalg.svdvals(a))


def test_svd_is_full_by_default_and_names_its_results() -> None:
    result = resla.svd([[3, 0], [0, 4], [0, 0]])
    assert (result.U.shape, result.Vh.shape) == ((3, 3), (2, 2))
    assert_close(result.S, np.array([4.0, 3.0]))


@pytest.mark.parametrize(("shape", "rank"), CASES + [(shape, 0) for shape in [(4, 3), *EMPTY]])
def test_pinv(lib: Library, dtype: str, shape: Shape, rank: int) -> None:
    a = of_rank(shape, rank, dtype)
    assert_close(lib.call(resla.pinv, a, rcond=CUTOFF), np.linalg.pinv(a, rcond=CUTOFF))


@pytest.mark.parametrize("options", [{}, {"rtol": None}, {"rtol": 0.3}, {"rcond": 0.3}, {"hermitian": True}])
def test_pinv_cutoffs(lib: Library, dtype: str, options: dict[str, Any]) -> None:
    a = np.diag([1, 0.5, 0.25, 1e-20]).astype(dtype)
    assert_close(lib.call(resla.pinv, a, **options), np.linalg.pinv(a, **options))


def test_default_cutoffs_drop_rounding_errors(lib: Library, dtype: str) -> None:
    a = np.outer(np.arange(1, 31), np.arange(1, 21)).astype(dtype)
    assert_close(lib.call(resla.pinv, a), np.linalg.pinv(a, rcond=CUTOFF))
    assert lib.call(resla.lstsq, a, a[:, 0])[2] == 1


@pytest.mark.parametrize("sides", [(), (3,)])
@pytest.mark.parametrize(("shape", "rank"), CASES)
def test_lstsq(lib: Library, dtype: str, shape: Shape, rank: int, sides: Shape) -> None:
    a, b = of_rank(shape, rank, dtype), random(shape[:-1] + sides, dtype, seed=1)
    x, residuals, ranks, s = lib.call(resla.lstsq, a, b, rcond=CUTOFF)
    assert ranks.shape == shape[:-2] and ranks.dtype == np.int32 and np.all(ranks == rank)
    always_filled = shape[-2] > shape[-1] and (len(shape) > 2 or lib.on_device)
    for i in np.ndindex(shape[:-2]):
        expected = np.linalg.lstsq(a[i], b[i], rcond=CUTOFF)
        squares = (abs(double(a[i]) @ expected[0] - b[i]) ** 2).sum(0).reshape(-1).astype(s.dtype)
        assert_close(x[i], expected[0])
        assert_close(residuals[i], squares if always_filled else expected[1])
        assert_close(s[i], expected[3])


@pytest.mark.parametrize(("m", "n", "sides"), [(0, 3, 2), (3, 0, 2), (0, 0, 1), (4, 2, 0)])
def test_empty_lstsq(lib: Library, m: int, n: int, sides: int) -> None:
    a, b = random((m, n)), random((m, sides))
    x, residuals, rank, s = lib.call(resla.lstsq, a, b)
    expected = np.linalg.lstsq(a, b)
    assert rank == expected[2]
    for actual, wanted in zip((x, residuals, s), (expected[0], expected[1], expected[3]), strict=True):
        assert_close(actual, wanted)


@pytest.mark.parametrize(("a_batch", "b_shape"), [((4,), (6,)), ((4,), (6, 2)), ((5, 1), (4, 6, 2))])
def test_lstsq_broadcasts(lib: Library, a_batch: Shape, b_shape: Shape) -> None:
    a, b = of_rank((*a_batch, 6, 3), 3, "float64"), random(b_shape)
    x, _, rank, _ = lib.call(resla.lstsq, a, b)
    assert_close(x, np.linalg.pinv(a) @ b)
    assert np.all(rank == 3)


def test_lstsq_promotes_both_operands(lib: Library) -> None:
    a, b = of_rank((6, 3), 3, "float64"), random((6,), "complex64")
    assert_close(lib.call(resla.lstsq, a, b, rcond=-1)[0], np.linalg.lstsq(a, b, rcond=-1)[0])


@pytest.mark.parametrize("function", [resla.svd, resla.svdvals, resla.pinv])
def test_vectors_and_text_are_refused(lib: Library, function: Any) -> None:
    with pytest.raises(np.linalg.LinAlgError, match="two-dimensional"):
        lib.call(function, np.ones(3))
    with pytest.raises(TypeError, match="str"):
        function(np.full((3, 3), "a"))


@pytest.mark.parametrize("b_shape", [(), (4,), (4, 2), (2, 4, 2)])
def test_lstsq_refuses_other_shapes(b_shape: Shape) -> None:
    with pytest.raises(np.linalg.LinAlgError):
        resla.lstsq(np.ones((3, 2)), np.ones(b_shape))


def test_lstsq_broadcasts_one_matrix_and_refuses_an_ambiguous_b() -> None:
    a, b = random((5, 2)), random((4, 5, 3))
    assert_close(resla.lstsq(a, b).x, np.linalg.pinv(a) @ b)
    with pytest.raises(np.linalg.LinAlgError, match="vectors or matrices"):
        resla.lstsq(random((5, 5, 2)), random((5, 5)))


def test_long_single_precision_data_keeps_its_rank(lib: Library) -> None:
    a = np.vander(np.linspace(0, 0.3, 1000000), 2).astype(np.float32)
    x, _, rank, _ = lib.call(resla.lstsq, a, a @ np.array([2, 3], np.float32))
    assert rank == 2
    assert np.abs(x - [2, 3]).max() < 1e-3


def test_bad_cutoffs_are_refused() -> None:
    with pytest.raises(ValueError, match="both"):
        resla.pinv(np.eye(2), rcond=0.1, rtol=0.1)
    with pytest.raises(ValueError, match="cutoff"):
        resla.pinv(np.eye(2), rcond=np.nan)


def test_a_nan_raises_once(lib: Library) -> None:
    a = random((3, 4, 4))
    a[1, 2, 2] = np.nan
    with pytest.raises(np.linalg.LinAlgError, match="matrix 1"):
        resla.svd(lib.put(a))
        resla.synchronize()
    resla.synchronize()
