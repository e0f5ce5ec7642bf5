"""Convolution and correlation against scipy.signal."""

from typing import Any

import numpy as np
import pytest
import scipy.signal

import resla
from libraries import Library
from samples import assert_close, random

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
