"""Convolution and correlation, as scipy.signal defines them."""

import weakref
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from resla._contexts import session_for
from resla._dtypes import common_type, is_whole
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape
from resla._places import locate
from resla._session import KeptPlan
from resla._shapes import broadcast, from_last

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]
Method: TypeAlias = Literal["auto", "direct", "fft", "fused", "cufft", "fftw"]
Axes: TypeAlias = int | Sequence[int] | None

_METHODS = ("auto", "direct", "fft", "fused", "cufft", "fftw")
FULL, SAME, VALID, CIRCULAR = 1, 2, 3, 4  # conv_mode
_MODES = {"full": FULL, "same": SAME, "valid": VALID, "circular": CIRCULAR}
_KEPT_FILTERS = 256  # by each thread, for each device; a filter has a plan for each layout of its input


class ConvolutionOptions(NamedTuple):
    axes: tuple[int, ...]  #: from the last
    mode: int
    correlate: bool
    integers: bool
    method: str


def _outputs(o: ConvolutionOptions, dtype: str, a: Shape, taps: Shape) -> list[Output]:
    shape, growth = list(a), 1 if o.mode == FULL else -1 if o.mode == VALID else 0
    for axis in o.axes:
        shape[axis] += growth * (taps[axis] - 1)
    return [(tuple(shape), dtype)]


CONVOLUTION = Operation(
    "convolve", "a taps", ConvolutionOptions, _outputs, native=lambda o: ("convolve", (o,))
)


def _checked_axes(a: Array, taps: Array, axes: Axes) -> tuple[int, ...]:
    if a.ndim != taps.ndim:
        raise ValueError(f"in1 has {a.ndim} axes and in2 has {taps.ndim}; they must have as many")
    given = range(a.ndim) if axes is None else axes if hasattr(axes, "__len__") else [axes]
    along = tuple([from_last(axis, a.ndim) for axis in given])  # type: ignore[union-attr]
    if len(set(along)) < len(along):
        raise ValueError("repeated axis")
    if len(along) not in (1, 2):
        raise ValueError(f"{len(along)} axes cannot be convolved; name one or two in axes")
    if any(a.shape[axis] == 0 or taps.shape[axis] == 0 for axis in along):
        raise ValueError("a convolved axis is empty")
    return along


def _must_swap(a: Array, taps: Array, along: tuple[int, ...]) -> bool:
    """In the valid mode either input may be the longer, but the library wants it first."""
    if all(a.shape[axis] >= taps.shape[axis] for axis in along):
        return False
    if all(a.shape[axis] <= taps.shape[axis] for axis in along):
        return True
    raise ValueError("in the valid mode, one input must be at least as long as the other along every axis")


def _check_names(mode: Mode, method: Method) -> None:
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}; it must be one of {', '.join(_MODES)}")
    if str(method).lower() not in _METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(_METHODS)}")


def _filter(
    in1: Array,
    in2: Array,
    mode: Mode,
    method: Method,
    axes: Axes,
    correlating: bool,
    prepared: "Filter | None" = None,
) -> Array:
    _check_names(mode, method)
    place, (a, taps) = locate(in1, in2)
    along = _checked_axes(a, taps, axes)
    types = place.type_name(a), place.type_name(taps)
    dtype = common_type(*types)
    a, taps = place.convert(a, dtype), place.convert(taps, dtype)
    if mode == "valid" and _must_swap(a, taps, along):
        if correlating:  # Only convolution commutes.
            with place.selected():
                taps = place.convert(place.library.flip(taps, along).conj(), dtype)
        a, taps, correlating, prepared = taps, a, False, None
    others = [1 if i - a.ndim in along else k for i, k in enumerate(taps.shape)]
    a = place.library.broadcast_to(a, broadcast(tuple(a.shape), tuple(others)))
    options = ConvolutionOptions(
        along, _MODES[mode], correlating, is_whole(types[0]) and is_whole(types[1]), method
    )
    if prepared is not None and place.is_plain(a, taps):
        return _filter_by_plan(prepared, place, options, a, taps)
    return place.apply(CONVOLUTION, options, a, taps)[0]


def _filter_by_plan(owner: "Filter", place: Place, o: ConvolutionOptions, a: Array, taps: Array) -> Array:
    session, reference = session_for(place), weakref.ref(owner)
    (out,) = CONVOLUTION.allocate(place, o, (a, taps))

    def make() -> KeptPlan:
        capsules = tuple(map(place.export, (a, taps, out)))
        return KeptPlan(session.call(place, object(), "plan_filter", capsules, o), reference, [])

    with session.lock:
        plan = session.plan("filter", (reference, o, a.dtype, a.shape, place.strides(a)), _KEPT_FILTERS, make)
        session.call(place, "filter", "filter", plan.handle, place.export(a), place.export(out))
    return out


class Filter:
    """A filter that is transformed once, for any number of signals: Filter(taps, mode)(a) is convolve(a, taps, mode).

    It keeps a copy of the taps, unless they require a gradient: then it follows them, and transforms them each
    time. With `correlate`, it is that function instead.
    """

    def __init__(
        self,
        taps: Array,
        mode: Mode = "full",
        method: Method = "auto",
        *,
        axes: Axes = None,
        correlate: bool = False,
    ) -> None:
        _check_names(mode, method)
        place, (taps,) = locate(taps)
        self._is_learned = getattr(taps, "requires_grad", False)
        self._taps = taps if self._is_learned else place.copy(taps)
        self._how = mode, method, axes, bool(correlate)

    def __call__(self, a: Array) -> Array:
        return _filter(a, self._taps, *self._how, None if self._is_learned else self)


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
