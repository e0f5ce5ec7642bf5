"""Convolution and correlation against scipy.signal and scipy.ndimage."""

from typing import Any

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import resla
from libraries import Library
from samples import assert_close, double, random

Shape = tuple[int, ...]


@pytest.mark.parametrize(
    "shapes",
    [
        ((40,), (7,)),
        ((9,), (4,)),
        ((4,), (9,)),
        ((12, 15), (3, 4)),
        ((3, 4), (8, 7)),
        ((5, 6, 7), (2, 3, 4)),
        ((3, 4, 2, 5), (2, 1, 2, 3)),
    ],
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
        ((4,), (2, 2), "full", "same dimensionality"),
        ((4, 4, 4, 4), (2, 2, 2, 2), "full", "up to three"),
        ((), (1,), "full", "same dimensionality"),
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


@pytest.mark.parametrize("boundary", ["fill", "wrap", "symm"])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_the_boundaries_of_convolve2d(lib: Library, mode: str, boundary: str) -> None:
    a, taps = random((9, 12)), random((4, 5), seed=1)
    expected = scipy.signal.convolve2d(a, taps, mode, boundary)
    assert_close(lib.call(resla.convolve, a, taps, mode=mode, boundary=boundary), expected)


@pytest.mark.parametrize("shapes", [((9, 12), (3, 5)), ((3,), (11,)), ((5, 6, 7), (3, 5, 3))])
@pytest.mark.parametrize("boundary", ["constant", "nearest", "reflect", "mirror", "wrap"])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_the_boundaries_of_ndimage(
    lib: Library, name: str, boundary: str, shapes: tuple[Shape, Shape]
) -> None:
    a, taps = random(shapes[0]), random(shapes[1], seed=1)
    expected = getattr(scipy.ndimage, name)(a, taps, mode=boundary)
    assert_close(lib.call(getattr(resla, name), a, taps, mode="same", boundary=boundary), expected)


@pytest.mark.parametrize("count", [5, 300])
def test_the_causal_mode_is_lfilters(lib: Library, count: int) -> None:
    a, taps = random((3, 200)), random((1, count), seed=1)
    assert_close(
        lib.call(resla.convolve, a, taps, mode="causal", axes=1), scipy.signal.lfilter(taps[0], 1, a)
    )


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("shapes", [((0,), (0,)), ((3,), (0,)), ((0,), (3,)), ((3, 3), (0, 2)), ((), ())])
def test_empty_arrays_and_scalars(lib: Library, mode: str, shapes: tuple[Shape, Shape]) -> None:
    a, taps = np.full(shapes[0], 2 + 1j), np.full(shapes[1], 3j)
    found, expected = (
        lib.call(resla.correlate, a, taps, mode=mode),
        scipy.signal.fftconvolve(a, taps.conj(), mode),
    )
    assert found.shape == expected.shape and (found == expected).all()


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize(
    ("stored", "result"),
    [("uint8", "uint8"), ("uint16", np.uint16), ("uint8", "float32"), ("float32", np.dtype("uint8"))],
)
def test_images_as_they_are_stored(lib: Library, stored: str, result: Any, precision: str) -> None:
    top = 65535 if stored == "uint16" else 255
    image = np.random.default_rng(0).integers(0, top + 1, (30, 40, 4)).astype(stored)
    taps = (random((9, 9, 1)) / 9 + 1 / 81).astype(precision)
    exact = scipy.ndimage.convolve(image.astype(float), taps, mode="nearest")
    keywords: dict[str, Any] = {"axes": (0, 1), "boundary": "nearest", "dtype": result, "passed": -1}
    for found in (
        lib.call(resla.convolve, image, taps, mode="same", **keywords),
        lib.call(resla.Filter(lib.put(taps), "same", **keywords), image),
    ):
        assert found.dtype == result
        assert (found[..., 3] == image[..., 3]).all()
        rounds = found.dtype.kind == "u"
        assert (
            abs(found - (exact.clip(0, top) if rounds else exact))[..., :3].max() <= rounds / 2 + top * 2e-6
        )


def test_the_longer_operand_of_integers_may_come_second(lib: Library) -> None:
    a, b = np.array([1, 2], "uint8"), np.array([100, 100, 10, 1], "uint8")
    assert lib.call(resla.convolve, a, b, mode="valid", dtype="uint8").tolist() == [255, 210, 21]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"boundary": "open"}, ValueError, "boundary"),
        ({"boundary": "symm", "mode": "circular"}, ValueError, "boundary"),
        ({"axes": ()}, ValueError, "axes"),
        ({"dtype": "int32"}, TypeError, "dtype"),
        ({"dtype": "uint8"}, TypeError, "complex"),
        ({"passed": 0}, ValueError, "channel_axis"),
        ({"passed": 0, "axes": 0}, ValueError, "full"),
        ({"passed": [0, 3], "axes": 0, "mode": "same"}, ValueError, "passed has 3"),
    ],
)
def test_bad_keywords(keywords: dict[str, Any], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        resla.convolve(np.ones((5, 3)), np.ones((2, 1), complex), **keywords)
