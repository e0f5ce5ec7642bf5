"""Convolution and correlation, as scipy.signal defines them."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from numpy import broadcast_shapes
from numpy.lib.array_utils import normalize_axis_tuple

from resla._contexts import context_for
from resla._dtypes import common_type, is_whole
from resla._places import Array, Shape, locate

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]
Method: TypeAlias = Literal["auto", "direct", "fft", "fused", "cufft", "fftw"]
Axes: TypeAlias = int | Sequence[int] | None

_MODES = {"full": 1, "same": 2, "valid": 3, "circular": 4}  # conv_mode


def _checked_axes(a: Array, taps: Array, axes: Axes) -> tuple[int, ...]:
    if a.ndim != taps.ndim:
        raise ValueError(f"in1 has {a.ndim} axes and in2 has {taps.ndim}; they must have as many")
    along = tuple(range(a.ndim)) if axes is None else normalize_axis_tuple(axes, a.ndim)
    if len(along) not in (1, 2):
        raise ValueError(f"{len(along)} axes cannot be convolved; name one or two in axes")
    if any(0 in (a.shape[axis], taps.shape[axis]) for axis in along):
        raise ValueError("a convolved axis is empty")
    return along


def _must_swap(a: Array, taps: Array, along: tuple[int, ...]) -> bool:
    """In the valid mode either input may be the longer, but the library wants it first."""
    if all(a.shape[axis] >= taps.shape[axis] for axis in along):
        return False
    if all(a.shape[axis] <= taps.shape[axis] for axis in along):
        return True
    raise ValueError("in the valid mode, one input must be at least as long as the other along every axis")


def _shapes(a: Array, taps: Array, mode: Mode, along: tuple[int, ...]) -> tuple[Shape, Shape]:
    """Of the first input, broadcast along the axes that are not convolved, and of the output."""
    lengths = broadcast_shapes(
        tuple(a.shape), tuple(1 if i in along else k for i, k in enumerate(taps.shape))
    )
    growth = {"full": 1, "valid": -1}.get(mode, 0)
    return lengths, tuple(
        n + growth * (taps.shape[i] - 1) if i in along else n for i, n in enumerate(lengths)
    )


def _filter(in1: Array, in2: Array, mode: Mode, method: Method, axes: Axes, correlating: bool) -> Array:
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}; it must be one of {', '.join(_MODES)}")
    if str(method).lower() not in get_args(Method):
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(get_args(Method))}")
    place, (a, taps) = locate(in1, in2)
    along = _checked_axes(a, taps, axes)
    integers = is_whole(a.dtype) and is_whole(taps.dtype)
    dtype = common_type(a.dtype, taps.dtype, widen_halves=True)
    a, taps = place.convert(a, dtype), place.convert(taps, dtype)
    if mode == "valid" and _must_swap(a, taps, along):
        if correlating:  # Only convolution commutes.
            with place.selected():
                taps = place.convert(place.library.flip(taps, along).conj(), dtype)
        a, taps, correlating = taps, a, False
    lengths, shape = _shapes(a, taps, mode, along)
    out = place.empty(shape, dtype)
    signal, kernel, result = map(place.export, (place.library.broadcast_to(a, lengths), taps, out))
    context_for(place).convolve(
        place.stream(), signal, kernel, result, along, _MODES[mode], correlating, integers, method
    )
    return out


def convolve(
    in1: Array, in2: Array, mode: Mode = "full", method: Method = "auto", *, axes: Axes = None
) -> Array:
    """As scipy.signal.convolve, along one or two `axes`, by default all. The other axes broadcast."""
    return _filter(in1, in2, mode, method, axes, correlating=False)


def correlate(
    in1: Array, in2: Array, mode: Mode = "full", method: Method = "auto", *, axes: Axes = None
) -> Array:
    """As scipy.signal.correlate, with `axes` as in convolve."""
    return _filter(in1, in2, mode, method, axes, correlating=True)
