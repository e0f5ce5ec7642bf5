"""eigh_power, on matrices whose eigenvalues are known."""

from typing import Any

import numpy as np
import pytest
import scipy.linalg

import resla
from libraries import DeviceLibrary, Library
from samples import adjoint, assert_close, double, hermitian, random

VALUES = np.array([2, 1.5, 1, 0.5, 0, 0])


def powers(values: Any, exponent: float) -> Any:
    return np.power(values, exponent, where=values > 0, out=np.zeros(len(values)))


@pytest.mark.parametrize("exponent", [-1, -0.25, 0.5, 2])
@pytest.mark.parametrize("n", [3, 70])
def test_full_rank(lib: Library, dtype: str, exponent: float, n: int) -> None:
    a = hermitian(np.linspace(1, 2, n), dtype)
    out = lib.call(resla.eigh_power, a, exponent=exponent)
    assert_close(out, scipy.linalg.fractional_matrix_power(double(a), exponent).astype(dtype))
    np.testing.assert_array_equal(out, adjoint(out))


@pytest.mark.parametrize("exponent", [-0.5, 0, 0.5])
@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, VALUES),
        ({"shift": 0.5}, VALUES + 0.5),
        ({"shift": 0.25, "relative_shift": 0.25}, VALUES + 0.75),
        ({"atol": 0.75}, VALUES * (VALUES > 0.75)),
        ({"shift": 1, "rtol": 0.6}, (VALUES + 1) * (VALUES > 0.8)),
    ],
)
def test_low_rank(lib: Library, dtype: str, exponent: float, options: dict[str, float], kept: Any) -> None:
    a = np.where(np.tri(6, dtype=bool).T, hermitian(VALUES, dtype, (2, 3)), np.nan)
    out = lib.call(resla.eigh_power, a, exponent=exponent, UPLO="U", **options)
    assert_close(out, hermitian(powers(kept, exponent), dtype, (2, 3)))


def test_a_large_covariance_loses_its_noise_and_keeps_its_small_values(lib: Library) -> None:
    rank, n = 200, 1000
    samples = (np.linalg.qr(random((n, rank))).Q * np.logspace(0, -2.25, rank)).astype(np.float32)
    whitened = double(lib.call(resla.eigh_power, samples @ samples.T, exponent=-0.5)) @ samples
    assert abs(np.linalg.svdvals(whitened) - 1).max() < 0.05
    projector = lib.call(resla.eigh_power, samples @ samples.T, exponent=0)
    assert round(np.trace(double(projector))) == rank


def test_noise_is_measured_by_the_negative_values(lib: Library) -> None:
    a = np.diag(np.float32([1, 1e-3, 1e-4, -1e-4]))
    assert_close(lib.call(resla.eigh_power, a, exponent=-1), np.diag(np.float32([1, 1e3, 0, 0])))


@pytest.mark.parametrize("shift", [1e-12, 1.01e-5])
def test_the_shift_bounds_an_inverse_root(lib: Library, shift: float) -> None:
    out = lib.call(resla.eigh_power, np.diag(np.float32([1, -1e-5])), exponent=-0.25, shift=shift)
    assert_close(out, np.diag(np.float32([(1 + shift) ** -0.25, shift**-0.25])))


@pytest.mark.parametrize("exponent", [-0.5, 0.3, 0.5])
@pytest.mark.parametrize("end", ["max", "smallest_subnormal"])
def test_any_scale(lib: Library, dtype: str, exponent: float, end: str) -> None:
    entry = getattr(np.finfo(dtype), end)
    out = lib.call(resla.eigh_power, np.full((4, 4), entry, dtype), exponent=exponent)
    assert_close(out, np.full((4, 4), float(entry) ** exponent * 4 ** (exponent - 1), dtype))


@pytest.mark.parametrize(
    ("values", "exponent", "shift"),
    [([1e300, 0], -0.5, 1e-300), ([1e-300, 0], 0.5, 1e300), ([0, 0], -0.25, 1e-8), ([1, 0.5], 1e300, 0)],
)
def test_far_shifts_and_exponents(lib: Library, values: Any, exponent: float, shift: float) -> None:
    out = lib.call(resla.eigh_power, np.diag(np.float64(values)), exponent=exponent, shift=shift)
    assert_close(out, np.diag((np.float64(values) + shift) ** exponent))


def test_zero_has_no_negative_power(lib: Library, dtype: str) -> None:
    assert not lib.call(resla.eigh_power, np.zeros((3, 3), dtype), exponent=-1, rtol=0).any()


FAILURES = [([1, -0.01], "semi-definite"), ([1e30, 1], "overflows"), ([np.nan, 1], "NaN")]


@pytest.mark.parametrize(("values", "words"), FAILURES)
def test_the_first_failure_is_raised(lib: Library, values: Any, words: str) -> None:
    a = np.float32([np.eye(2), np.diag(values), np.full((2, 2), np.inf)])
    with pytest.raises(resla.LinAlgError, match=f"matrix 1: .*{words}"):
        lib.call(resla.eigh_power, a, exponent=2)
        resla.synchronize()


@pytest.mark.parametrize(("values", "words"), FAILURES)
def test_a_matrix_fails_alone(device_lib: DeviceLibrary, values: Any, words: str) -> None:
    a = np.float32([np.eye(2), np.diag(values), 2 * np.eye(2)])
    out = device_lib.call(resla.eigh_power, a, exponent=2)
    assert np.isnan(out[1]).all()
    assert_close(out[::2], a[::2] ** 2)
    with pytest.raises(resla.LinAlgError, match=words):
        resla.synchronize()


@pytest.mark.parametrize("options", [{"exponent": np.inf}, {"shift": -1}, {"relative_shift": np.nan}])
def test_wrong_options(options: dict[str, float]) -> None:
    with pytest.raises(ValueError, match=next(iter(options))):
        resla.eigh_power(np.eye(2), **({"exponent": 1} | options))
