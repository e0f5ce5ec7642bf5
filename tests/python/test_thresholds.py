"""Thresholds for each matrix, the Marchenko-Pastur rule and ridges, against NumPy."""

from functools import partial
from typing import Any

import numpy as np
import pytest

import resla
from libraries import DeviceLibrary, Library, Torch
from samples import adjoint, assert_close, double, of_rank, random

#: For a batch of 2 x 3 matrices whose five values fall evenly from 1 to 1/2.
FIRST = np.array([[0, 1, 2], [-1, 9, 1]], "int32")
COUNT = np.array([2, -1, 100])
ATOL = np.array([[-1], [0.55]], "float32")
SHRINK = np.array([[0, 0.1, 0.7], [-1, 0.2, 0.3]])


def band(a: Any) -> tuple[Any, Any, Any, Any]:
    u, s, vh = np.linalg.svd(double(a), full_matrices=False)
    first, shrink = FIRST.clip(0)[..., None], SHRINK.clip(0)[..., None]
    end = np.where(COUNT < 0, 99, COUNT)[..., None] + first
    kept = (np.arange(5) >= first) & (np.arange(5) < end) & (s > ATOL[..., None]) & (s > shrink)
    return u, s, vh, (s - shrink) * kept


@pytest.mark.parametrize("shape", [(2, 3, 8, 5), (2, 3, 5, 7)])
def test_each_matrix_has_its_own_thresholds(lib: Library, dtype: str, shape: tuple[int, ...]) -> None:
    a = of_rank(shape, 5, dtype)
    u, s, vh, left = band(a)
    expected, rank = (u * left[..., None, :]) @ vh, (left > 0).sum(-1)
    first, count, atol, shrink = map(lib.put, (FIRST, COUNT, ATOL, SHRINK))
    filtered = lib.call(
        resla.svd_filter, a, first=first, count=count, shrink=shrink, atol=atol, full_output=True
    )
    assert_close(filtered[0], expected.astype(dtype))
    assert_close(filtered[1], s, dtype)
    cut = lib.call(resla.svd_truncated, a, first=first, max_rank=count, shrink=shrink, atol=atol)
    assert_close((cut[0] * cut[1][..., None, :]) @ cut[2], expected.astype(dtype))
    assert_close(cut[4], (s**2 * (left == 0)).sum(-1) / (s**2).sum(-1), dtype)
    assert filtered[2].tolist() == cut[3].tolist() == rank.tolist()


def test_numbers_mean_what_arrays_do(lib: Library) -> None:
    a = of_rank((3, 8, 5), 5, "float64")
    for rules in {"first": 1, "shrink": 0.1}, {"rtol": 0.7}, {"max_discarded": 0.2}, {"atol": 0.6}:
        arrays = {name: lib.put(np.full(3, value)) for name, value in rules.items()}
        for function in partial(resla.svd_filter, full_output=True), resla.svd_truncated:
            for x, y in zip(lib.call(function, a, **rules), lib.call(function, a, **arrays), strict=True):
                assert_close(x * 1.0, y * 1.0)
    assert lib.call(resla.svd_truncated, a, max_rank=2, first=1)[1].shape == (3, 3)


def test_marchenko_pastur_finds_ranks_and_noise(lib: Library, dtype: str) -> None:
    ranks, levels = np.array([0, 3, 20]), np.array([1e-3, 0.5, 40])
    clean = np.stack([150 * of_rank((125, 60), r, dtype) for r in ranks]) * levels[:, None, None]
    noise = random(clean.shape, dtype, 1) * levels[:, None, None] / (2**0.5 if "complex" in dtype else 1)
    a = (clean + noise).astype(dtype)
    filtered, _, rank, level = lib.call(resla.svd_filter, a, marchenko_pastur=True, full_output=True)
    assert ((rank >= ranks) & (rank <= ranks + 2)).all()
    np.testing.assert_allclose(level, levels, rtol=0.04)
    assert (np.linalg.norm(filtered - clean, axis=(1, 2)) < 0.75 * np.linalg.norm(noise, axis=(1, 2))).all()
    u, s, vh, same_rank, _, same_level = lib.call(resla.svd_truncated, a, marchenko_pastur=True)
    assert same_rank.tolist() == rank.tolist()
    assert_close(same_level, level)
    assert_close((u * s[:, None]) @ vh, filtered)


def test_a_filter_works_in_place(lib: Library, dtype: str) -> None:
    whole = of_rank((2, 3, 5, 9), 5, dtype)
    stored = lib.put(whole)
    a = stored[..., :8].swapaxes(-1, -2)
    u, _, vh, left = band(whole[..., :8].swapaxes(-1, -2))
    first, count, atol, shrink = map(lib.put, (FIRST, COUNT, ATOL, SHRINK))
    assert resla.svd_filter(a, first, count, shrink, atol=atol, in_place=True) is a
    assert_close(lib.get(a), ((u * left[..., None, :]) @ vh).astype(dtype))
    assert_close(lib.get(stored[..., 8]), whole[..., 8])


def test_in_place_refuses_what_it_cannot_change(torch_cpu: Torch) -> None:
    fixed, a = np.eye(3), torch_cpu.put(np.eye(3, dtype=complex))
    fixed.flags.writeable = False
    for given, words in [
        (fixed, "read-only"),
        (np.eye(3, dtype=int), "float32"),
        ([[1.0]], "float32"),
        (a.expand(2, 3, 3), "strides"),
        (a.conj(), "conjugation"),
        (a.clone().requires_grad_(), "differentiates"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            resla.svd_filter(given, in_place=True)
    product = (a.clone().requires_grad_() * a).real.sum()
    resla.svd_filter(a, 1, in_place=True)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        product.backward()


@pytest.mark.parametrize(
    ("name", "given", "error", "words"),
    [
        ("shrink", np.ones(3), ValueError, r"shrink has the shape \(3,\)"),
        ("rtol", np.ones((1, 4)), ValueError, "rtol has the shape"),
        ("first", np.ones(4), TypeError, "first is an array of float64"),
        ("atol", np.ones(4, complex), TypeError, "atol is an array of complex128"),
        ("atol", np.ones(4, bool), TypeError, "atol is an array of bool"),
        ("shrink", np.array([0, 0, np.nan, 0]), np.linalg.LinAlgError, "matrix 2"),
    ],
)
@pytest.mark.parametrize("function", [resla.svd_filter, resla.svd_truncated])
def test_bad_thresholds(lib: Library, function: Any, name: str, given: Any, error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        function(lib.put(random((4, 3, 3))), **{name: lib.put(given)})
        resla.synchronize()


def test_thresholds_are_in_the_matrices_place(torch_lib: Torch) -> None:
    with pytest.raises(TypeError, match="shrink must be one number, or an array in a's place"):
        resla.svd_filter(torch_lib.put(random((4, 3, 3))), shrink=np.ones(4))


@pytest.mark.parametrize("shape", [(0, 3, 3), (2, 0, 3), (2, 3, 0)])
def test_empty_matrices(lib: Library, shape: tuple[int, ...]) -> None:
    a, shrink = np.zeros(shape), lib.put(np.ones(shape[0]))
    found = lib.call(resla.svd_filter, a, shrink=shrink, marchenko_pastur=True, full_output=True)
    cut = lib.call(resla.svd_truncated, a, shrink=shrink, marchenko_pastur=True)
    assert found[0].shape == shape
    assert all(x.tolist() == [0] * shape[0] for x in (*found[2:], *cut[3:]))


@pytest.mark.parametrize("shape", [(3,), ()])
def test_shrinkage_can_be_learned(torch_cpu: Torch, shape: tuple[int, ...]) -> None:
    """A cut-off has no slope, and a negative shrinkage is off."""
    a, shrink = random((3, 5, 4), "complex128"), np.array([0.3, 2.0, -1]) if shape else np.array(1.1)

    def both(a: Any, shrink: Any, atol: Any) -> Any:
        return resla.svd_filter(a, 1, None, shrink, atol=atol), resla.svd_truncated(
            a, shrink=shrink, atol=atol
        ).S

    inputs = [torch_cpu.put(x).requires_grad_() for x in (a, shrink, np.full(shape, 0.9))]
    assert torch_cpu.module.autograd.gradcheck(both, inputs, check_forward_ad=True, fast_mode=True)


def test_new_thresholds_are_silent_and_replayed(device_lib: DeviceLibrary) -> None:
    given = of_rank((2, 3, 8, 5), 5, "float32")
    a, first, count, atol, shrink = map(device_lib.put, (given, FIRST, COUNT, ATOL, 0 * SHRINK))
    work = partial(resla.svd_filter, a, first, count, shrink, atol=atol)
    work()
    with resla.count_transfers() as transfers:
        work()
    assert transfers.counts[:5] == (0,) * 5, transfers
    result, replay = device_lib.capture(work)
    shrink[...] = device_lib.put(SHRINK)
    device_lib.wait()
    replay()
    device_lib.wait()
    u, _, vh, left = band(given)
    assert_close(device_lib.get(result), ((u * left[..., None, :]) @ vh).astype("float32"))


@pytest.mark.parametrize(("shape", "rank"), [((2, 9, 5), 5), ((5, 9), 3), ((4, 4), 2)])
def test_a_ridge(lib: Library, dtype: str, shape: tuple[int, ...], rank: int) -> None:
    a, b = of_rank(shape, rank, dtype), random((*shape[:-1], 2), dtype)
    inverse = np.linalg.solve(adjoint(double(a)) @ a + 0.3 * np.eye(shape[-1]), adjoint(double(a)))
    assert_close(lib.call(resla.pinv, a, ridge=0.3), inverse.astype(dtype))
    x, residuals, _, s = lib.call(resla.lstsq, a, b, ridge=0.3)
    assert_close(x, (inverse @ b).astype(dtype))
    assert_close(residuals, (abs(b - a @ inverse @ b) ** 2).sum(-2), dtype)
    assert_close(s, np.linalg.svdvals(double(a)), dtype)
    with pytest.raises(ValueError, match="ridge"):
        resla.pinv(lib.put(a), ridge=-1)


@pytest.mark.parametrize("rules", [{}, {"atol": 0.5}, {"hermitian": True}])
def test_a_ridge_is_smooth_at_low_rank(torch_cpu: Torch, rules: dict[str, Any]) -> None:
    a = torch_cpu.put(np.diag([1.0, 1, 0, 0])).requires_grad_()
    assert torch_cpu.module.autograd.gradcheck(
        lambda x: resla.pinv(x + x.mT, ridge=0.2, **rules), [a], check_forward_ad=True
    )
