"""Convolution and correlation against scipy.signal."""

from typing import Any

import numpy as np
import pytest
import scipy.signal

import resla
from libraries import Library
from samples import assert_close, double, random

Shape = tuple[int, ...]


@pytest.mark.parametrize(
    "shapes", [((40,), (7,)), ((9,), (4,)), ((4,), (9,)), ((12, 15), (3, 4)), ((3, 4), (8, 7))]
)
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_modes(lib: Library, dtype: str, name: str, mode: str, shapes: tuple[Shape, Shape]) -> None:
    a, taps = random(shapes[0], dtype), random(shapes[1], dtype, seed=1)
    expected = getattr(scipy.signal, name)(a, taps, mode, method="direct")
    assert_close(lib.call(getattr(resla, name), a, taps, mode=mode), expected)


def test_other_axes_broadcast(lib: Library) -> None:
    a, taps = random((4, 20, 1)), random((1, 5, 3), "complex128")
    assert_close(lib.call(resla.convolve, a, taps, axes=1), scipy.signal.fftconvolve(a, taps, axes=1))


def test_circular_mode_and_lists() -> None:
    assert_close(resla.convolve([1, 2, 3], [0, 1], "circular"), np.array([3.0, 1.0, 2.0]))


@pytest.mark.parametrize(
    ("first", "second", "mode", "message"),
    [
        ((4,), (2,), "some", "mode"),
        ((4,), (2, 2), "full", "as many"),
        ((4, 4, 4), (2, 2, 2), "full", "one or two"),
        ((4,), (0,), "full", "empty"),
        ((4, 2), (2, 4), "valid", "at least as long"),
    ],
)
def test_refusals(first: Shape, second: Shape, mode: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        resla.convolve(np.ones(first), np.ones(second), mode)


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
@pytest.mark.parametrize("taps", [5, 1500])
def test_scipys_methods(lib: Library, method: str, taps: int) -> None:
    a, b = random((2000,)), random((taps,), seed=1)
    assert_close(lib.call(resla.correlate, a, b, method=method), scipy.signal.correlate(a, b))


def test_an_unknown_method() -> None:
    with pytest.raises(ValueError, match="method"):
        resla.convolve([1], [1], "full", "winograd")  # type: ignore[arg-type]


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
@pytest.mark.parametrize(("kind", "top"), [("bool", 2), ("uint8", 256), ("int16", 2**15), ("int64", 2**22)])
def test_integers_are_exact(lib: Library, method: str, kind: str, top: int) -> None:
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, top, 3000), rng.integers(0, top, 300)
    found = lib.call(resla.convolve, a.astype(kind), b.astype(kind), method=method)
    assert found.dtype == np.float64
    assert (found == np.convolve(a, b)).all()


@pytest.mark.parametrize("swap", [False, True])
def test_a_missing_sample_in_either_operand(lib: Library, swap: bool) -> None:
    a, b = np.ones(20_000), np.ones(201)
    a[7000] = np.nan
    found = lib.call(resla.convolve, *((b, a) if swap else (a, b)))
    np.testing.assert_allclose(found, np.convolve(a, b), rtol=1e-12)


def test_a_small_blur_stays_non_negative(lib: Library) -> None:
    a, weights = np.zeros((256, 256), "float32"), np.hanning(10)[1:-1].astype("float32")
    a[100:110, 100:110] = 1e4
    assert lib.call(resla.convolve, a, np.outer(weights, weights), mode="same").min() == 0


@pytest.mark.parametrize("function", [resla.convolve, resla.correlate])
def test_a_small_filter_may_come_first(lib: Library, function: Any) -> None:
    i, j = np.indices((256, 256))
    image = np.exp(-((i - 100) ** 2 + (j - 100) ** 2) / 400).astype(np.float32)
    assert lib.call(function, np.ones((5, 5), np.float32), image).min() >= 0


def test_methods_have_any_letter_case(lib: Library) -> None:
    assert_close(lib.call(resla.convolve, np.ones(3), np.ones(2), method="Direct"), np.array([1.0, 2, 2, 1]))


@pytest.mark.parametrize("correlate", [False, True])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_a_prepared_filter(lib: Library, dtype: str, mode: Any, correlate: bool) -> None:
    taps = random((100,), dtype)
    given = lib.put(taps)
    prepared = resla.Filter(given, mode, correlate=correlate)
    given[...] = 0
    reference = scipy.signal.correlate if correlate else scipy.signal.convolve
    for seed, (n, step) in enumerate([(600, 1), (600, 1), (1200, 2), (50, 1)]):
        a = random((n,), dtype, seed)
        assert_close(
            lib.get(prepared(lib.put(a)[::step])), reference(double(a[::step]), double(taps), mode), dtype
        )


def test_filters_of_one_shape_stay_apart(lib: Library) -> None:
    a = random((40,))
    kept = resla.Filter(lib.put(np.ones(1)))
    for gain in range(2, 6):
        assert_close(lib.call(resla.Filter(lib.put(np.full(1, gain))), a), gain * a)
        assert_close(lib.call(kept, a), a)
