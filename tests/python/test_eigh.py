"""eigh and eigvalsh, and the SVD and pseudo-inverse that come from them, against NumPy."""

from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library
from samples import CUTOFF, adjoint, assert_close, assert_orthonormal, double, hermitian, random

Shape = tuple[int, ...]
each_shape = pytest.mark.parametrize(("batch", "n"), [((), 1), ((5,), 3), ((2, 3), 12), ((), 90)])


def indefinite(batch: Shape, n: int, dtype: str) -> Any:
    """With zeros, and values that are opposite or equal."""
    return hermitian(np.resize([1, -1, 0, 0.5, -0.75, 0.5], n), dtype, batch)


def one_triangle(a: Any, uplo: str) -> Any:
    """NaN wherever nothing may be read."""
    n = a.shape[-1]
    kept = np.where(np.tri(n, dtype=bool) if uplo in "Ll" else np.tri(n, dtype=bool).T, a, np.nan)
    if np.iscomplexobj(kept):
        kept.imag[..., range(n), range(n)] = np.nan
    return kept


@each_shape
@pytest.mark.parametrize("uplo", ["L", "U", "u"])
def test_eigh(lib: Library, dtype: str, batch: Shape, n: int, uplo: str) -> None:
    a = indefinite(batch, n, dtype)
    w, v = lib.call(resla.eigh, one_triangle(a, uplo), UPLO=uplo)
    assert v.dtype == dtype and (np.diff(w) >= 0).all()
    assert_close(w, np.linalg.eigvalsh(a))
    assert_close(lib.call(resla.eigvalsh, one_triangle(a, uplo), UPLO=uplo), w)
    assert_close((v * w[..., None, :]) @ adjoint(v), a)
    assert_orthonormal(v)


def test_vectors_have_the_svds_signs(lib: Library, dtype: str) -> None:
    a = hermitian([1, 2, 3, 4], dtype, (3,))
    result = resla.eigh(lib.put(a))
    assert result._fields == np.linalg.eigh(a)._fields
    assert_close(lib.get(result.eigenvectors)[..., ::-1], adjoint(lib.call(resla.svd, a)[2]))


@pytest.mark.parametrize("count", [0, 2, 7])
@pytest.mark.parametrize("end", ["smallest", "largest"])
def test_one_end(lib: Library, dtype: str, end: str, count: int) -> None:
    a = hermitian(np.arange(7) - 4, dtype, (2,))
    w, v = lib.call(resla.eigh, a, **{end: count})
    first = 0 if end == "smallest" else 7 - count
    assert_close(w, np.linalg.eigvalsh(a)[:, first : first + count])
    assert_close(lib.call(resla.eigvalsh, a, **{end: count}), w)
    assert_close(a @ v, v * w[:, None])
    assert_orthonormal(v)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0)])
def test_empty(lib: Library, shape: Shape) -> None:
    a = np.zeros(shape)
    assert [x.shape for x in lib.call(resla.eigh, a)] == [shape[:-1], shape]
    assert [x.shape for x in lib.call(resla.svd, a, hermitian=True)] == [shape, shape[:-1], shape]
    assert lib.call(resla.pinv, a, hermitian=True).shape == shape


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"UPLO": "X"}, "UPLO"),
        ({"largest": 4}, "largest is 4"),
        ({"smallest": -1}, "smallest is -1"),
        ({"smallest": 1, "largest": 1}, "both"),
    ],
)
def test_wrong_options(options: dict[str, Any], words: str) -> None:
    with pytest.raises(ValueError, match=words):
        resla.eigh(np.eye(3), **options)


def test_failures(lib: Library) -> None:
    with pytest.raises(resla.LinAlgError, match="square"):
        lib.call(resla.eigvalsh, np.ones((3, 2)))
    a = random((3, 4, 4))
    a[1, 3, 0] = np.inf
    with pytest.raises(resla.LinAlgError, match="matrix 1"):
        lib.call(resla.eigh, a)
        resla.synchronize()


@each_shape
def test_hermitian_svd(lib: Library, dtype: str, batch: Shape, n: int) -> None:
    a = indefinite(batch, n, dtype)
    u, s, vh = lib.call(resla.svd, one_triangle(a, "L"), hermitian=True)
    assert (np.diff(s) <= 0).all() and (s >= 0).all()
    assert_close(s, np.linalg.svd(a, hermitian=True).S)
    assert_close(lib.call(resla.svd, one_triangle(a, "L"), compute_uv=False, hermitian=True), s)
    assert_close((u * s[..., None, :]) @ vh, a)
    assert_orthonormal(u)
    assert_orthonormal(vh)


@each_shape
@pytest.mark.parametrize("rcond", [CUTOFF, 0.6])
def test_hermitian_pinv(lib: Library, dtype: str, batch: Shape, n: int, rcond: float) -> None:
    a = indefinite(batch, n, dtype)
    x = lib.call(resla.pinv, one_triangle(a, "L"), rcond=rcond, hermitian=True)
    assert_close(x, np.linalg.pinv(double(a), rcond, hermitian=True).astype(dtype))


def test_hermitian_pinv_drops_rounding_errors(lib: Library, dtype: str) -> None:
    a = -indefinite((2,), 40, dtype)
    assert_close(lib.call(resla.pinv, a, hermitian=True), np.linalg.pinv(a, CUTOFF, hermitian=True))


@pytest.mark.parametrize("variances", [(1e6, 1), (1e4, 1e-8)])
@pytest.mark.parametrize("n", [4, 16, 70])
@pytest.mark.parametrize("dead", [0, 1])
def test_hermitian_pinv_keeps_small_variances(
    lib: Library, dtype: str, variances: tuple[float, float], n: int, dead: int
) -> None:
    """Two independent groups of variables, of which the last may be constant."""
    units = np.sqrt(np.repeat(variances, n // 2))
    scales = np.outer(units, units)
    correlations = np.kron(np.eye(2), hermitian(np.linspace(1, 2, n // 2), dtype))
    live = n - dead
    a, expected = np.zeros((2, n, n), dtype)
    a[:live, :live] = (correlations * scales)[:live, :live]
    expected[:live, :live] = np.linalg.inv(correlations[:live, :live])
    x = lib.call(resla.pinv, one_triangle(a, "L"), hermitian=True)
    assert_close(x * scales, expected, dtype)
    assert_close(x * scales, lib.call(resla.pinv, a) * scales, dtype)
    assert_close(x * scales, np.linalg.pinv(a, hermitian=True) * scales, dtype)


def test_hermitian_pinv_of_tiny_singular_matrices(lib: Library, dtype: str) -> None:
    """Their cut-off is a few eps, which an eigensolver's noise would sometimes pass."""
    a = hermitian([1, -0.9, 0.8, 0], dtype, (20000,))
    assert_close(lib.call(resla.pinv, a, hermitian=True), lib.call(resla.pinv, a))
