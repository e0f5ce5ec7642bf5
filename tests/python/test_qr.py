"""qr against NumPy."""

from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library
from samples import CASES, assert_close, assert_orthonormal, of_rank

Shape = tuple[int, ...]


@pytest.mark.parametrize("mode", ["reduced", "complete"])
@pytest.mark.parametrize(("shape", "rank"), CASES)
def test_qr(lib: Library, dtype: str, shape: Shape, rank: int, mode: Any) -> None:
    a = of_rank(shape, rank, dtype)
    q, r = lib.call(resla.qr, a, mode=mode)
    assert [(x.shape, x.dtype) for x in (q, r)] == [(x.shape, x.dtype) for x in np.linalg.qr(a, mode)]
    diagonal = np.diagonal(r, 0, -2, -1)
    assert not np.tril(r, -1).any() and not diagonal.imag.any() and (diagonal.real >= 0).all()
    assert_close(q @ r, a)
    assert_orthonormal(q)


def test_r_is_numpys_up_to_signs(lib: Library, dtype: str) -> None:
    a = of_rank((3, 20, 8), 8, dtype)
    expected = np.linalg.qr(a, "r")
    assert_close(
        lib.call(resla.qr, a, mode="r"), expected * np.sign(np.diagonal(expected, 0, 1, 2))[..., None]
    )
    assert resla.qr(lib.put(a))._fields == np.linalg.qr(a)._fields


@pytest.mark.parametrize("mode", ["reduced", "complete"])
@pytest.mark.parametrize("shape", [(3, 0), (0, 3), (0, 4, 2)])
def test_empty(lib: Library, shape: Shape, mode: Any) -> None:
    a = np.zeros(shape)
    for actual, expected in zip(lib.call(resla.qr, a, mode=mode), np.linalg.qr(a, mode), strict=True):
        assert_close(actual, expected)


def test_failures(lib: Library) -> None:
    with pytest.raises(NotImplementedError, match="raw"):
        lib.call(resla.qr, np.eye(2), mode="raw")
    with pytest.raises(ValueError, match="mode is 'full'"):
        lib.call(resla.qr, np.eye(2), mode="full")
    with pytest.raises(resla.LinAlgError, match="matrix 1"):
        lib.call(resla.qr, np.array([np.eye(2), np.diag([1, np.nan])]))
        resla.synchronize()
