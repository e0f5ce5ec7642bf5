"""Convolution and correlation, as scipy.signal defines them."""

import operator
import weakref
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy

from resla._contexts import session_for
from resla._dtypes import REAL, common_type, is_whole
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape
from resla._places import locate
from resla._session import KeptPlan
from resla._shapes import axes_from_last, broadcast, from_last, listed

Mode: TypeAlias = Literal["full", "same", "valid", "circular", "causal"]
Boundary: TypeAlias = Literal[
    "fill",
    "pad",
    "constant",
    "replicate",
    "nearest",
    "edge",
    "symm",
    "symmetric",
    "reflect",
    "mirror",
    "wrap",
    "circular",
]
Method: TypeAlias = Literal["auto", "direct", "fft", "fused", "mixed-radix", "cufft", "fftw"]
Axes: TypeAlias = int | Sequence[int] | None

_METHODS = ("auto", "direct", "fft", "fused", "mixed-radix", "cufft", "fftw")
FULL, SAME, VALID, CIRCULAR, CAUSAL = 1, 2, 3, 4, 5  # conv_mode
_MODES = {"full": FULL, "same": SAME, "valid": VALID, "circular": CIRCULAR, "causal": CAUSAL}
ZERO, REPLICATE, REFLECT, MIRROR, WRAP = range(5)  # conv_border
_BORDERS = {
    "fill": ZERO,
    "pad": ZERO,
    "constant": ZERO,
    "replicate": REPLICATE,
    "nearest": REPLICATE,
    "edge": REPLICATE,
    "symm": REFLECT,
    "symmetric": REFLECT,
    "reflect": REFLECT,
    "mirror": MIRROR,
    "wrap": WRAP,
    "circular": WRAP,
}
_LEVELS = ("uint8", "uint16")
_MAX_AXES = 3
_MAX_CHANNELS = 63  # that may be passed: PyTorch's integers are signed
_KEPT_FILTERS = 256  # by each thread, for each device; a filter has a plan for each layout of its input


class ConvolutionOptions(NamedTuple):
    axes: tuple[int, ...]  #: from the last
    mode: int
    correlate: bool
    integers: bool
    method: str
    border: int
    channel_axis: int  #: from the last
    passed: int  #: a bit for each channel
    dtype: str  #: of the result, or "" for the input's


class _Request(NamedTuple):
    """The caller's arguments, after the operands."""

    mode: Mode
    method: Method
    axes: Axes
    correlate: bool
    boundary: Boundary
    dtype: Any
    passed: int | Sequence[int]
    channel_axis: int


def _outputs(o: ConvolutionOptions, dtype: str, a: Shape, taps: Shape) -> list[Output]:
    shape, growth = list(a), 1 if o.mode == FULL else -1 if o.mode == VALID else 0
    for axis in o.axes:
        shape[axis] += growth * (taps[axis] - 1)
    return [(tuple(shape), o.dtype or dtype)]


CONVOLUTION = Operation(
    "convolve", "a taps", ConvolutionOptions, _outputs, native=lambda o: ("convolve", (o,))
)


def _checked_axes(a: Array, taps: Array, axes: Axes) -> tuple[int, ...]:
    if a.ndim != taps.ndim:
        raise ValueError(
            f"in1 has {a.ndim} axes and in2 has {taps.ndim}; they must have the same dimensionality"
        )
    along = axes_from_last(axes, a.ndim)
    if len(set(along)) < len(along):
        raise ValueError("repeated axis; all axes must be unique")
    if not along:
        raise ValueError("when provided, axes cannot be empty")
    return along


def _fewest_axes(taps: Array, along: tuple[int, ...]) -> tuple[int, ...]:
    """Where there are too many, those with one tap join the batch."""
    if len(along) > _MAX_AXES:
        along = tuple([axis for axis in along if taps.shape[axis] > 1]) or along[-1:]
    if len(along) > _MAX_AXES:
        raise ValueError(f"{len(along)} axes cannot be convolved; name up to three in axes")
    return along


def _must_swap(a: Array, taps: Array, along: tuple[int, ...]) -> bool:
    """In the valid mode either input may be the longer, but the library wants it first."""
    if all(a.shape[axis] >= taps.shape[axis] for axis in along):
        return False
    if all(a.shape[axis] <= taps.shape[axis] for axis in along):
        return True
    raise ValueError("in the valid mode, one input must be at least as long as the other along every axis")


def _check_names(r: _Request) -> None:
    if r.mode not in _MODES:
        raise ValueError(f"mode is {r.mode!r}; it must be one of {', '.join(_MODES)}")
    if str(r.method).lower() not in _METHODS:
        raise ValueError(f"method is {r.method!r}; it must be one of {', '.join(_METHODS)}")
    if r.boundary not in _BORDERS:
        raise ValueError(f"boundary is {r.boundary!r}; it must be one of {', '.join(_BORDERS)}")
    if r.mode == "circular" and _BORDERS[r.boundary] not in (ZERO, WRAP):
        raise ValueError(f"boundary is {r.boundary!r}, but the circular mode wraps")


def _passed_channels(r: _Request, a: Array, along: tuple[int, ...]) -> tuple[int, int]:
    """Their axis and their bits."""
    channels = listed(r.passed)
    if len(channels) == 0:
        return 0, 0
    axis, bits = from_last(r.channel_axis, a.ndim), 0
    if axis in along:
        raise ValueError(f"channel_axis is {r.channel_axis}, which is convolved; name the others in axes")
    if r.mode in ("full", "valid"):
        raise ValueError(f"passed needs a result of in1's shape, which the {r.mode} mode does not give")
    count = a.shape[axis]
    for channel in map(operator.index, channels):
        if not -count <= channel < count or channel % count >= _MAX_CHANNELS:
            raise ValueError(
                f"passed has {channel}; it must be among the first {min(count, _MAX_CHANNELS)} channels"
            )
        bits |= 1 << (channel % count)
    return axis, bits


def _type_named(dtype: Any) -> str:
    """A name, or any library's type."""
    text = dtype if isinstance(dtype, str) else str(dtype)
    name = text.removeprefix("torch.")
    if name not in REAL and name not in _LEVELS:
        name = name if name != text else numpy.dtype(dtype).name
    if name not in REAL and name not in _LEVELS:
        raise TypeError(f"dtype is {name}; it must be one of {', '.join([*_LEVELS, *REAL])}")
    return name


def _converted(place: Place, a: Array, taps: Array, dtype: Any, may_stay: bool) -> tuple[Array, Array, str]:
    """The operands as the library takes them, and the result's type unless it is the first's. `may_stay` lets
    the first keep an integer type."""
    stored, of_taps = place.type_name(a), place.type_name(taps)
    if dtype is None:
        common = common_type(stored, of_taps)
        return place.convert(a, common), place.convert(taps, common), ""
    result = _type_named(dtype)
    common = common_type(of_taps) if stored in _LEVELS else common_type(stored, of_taps)
    if REAL[common] != common and REAL.get(result, result) == result:
        raise TypeError(f"dtype is {result}, but an operand is complex")
    is_plain = place.is_plain(a, taps)
    if result in REAL:
        common, may_stay = result, may_stay and is_plain and REAL[result] == result
    elif not is_plain:  # Integers have no derivative.
        a, taps = place.detach(a), place.detach(taps)
    first = stored if may_stay and stored in _LEVELS else common
    return place.convert(a, first), place.convert(taps, common), "" if result == first else result


def _filter(in1: Array, in2: Array, r: _Request, prepared: "Filter | None" = None) -> Array:
    _check_names(r)
    place, (a, taps) = locate(in1, in2)
    if a.ndim == 0 and taps.ndim == 0:
        return _filter(a.reshape(1), taps.reshape(1), r._replace(axes=None))[0]
    along, correlating = _checked_axes(a, taps, r.axes), r.correlate
    whole = is_whole(place.type_name(a)) and is_whole(place.type_name(taps))
    is_empty = any(a.shape[axis] == 0 or taps.shape[axis] == 0 for axis in along)
    swaps = r.mode == "valid" and not is_empty and _must_swap(a, taps, along)
    a, taps, dtype = _converted(place, a, taps, r.dtype, not swaps)
    if is_empty:
        nothing = a if 0 in a.shape else taps
        nothing = nothing if nothing is a and r.mode not in ("full", "valid") else nothing.reshape(0)
        return place.convert(nothing, dtype or place.type_name(a))
    if swaps:
        if correlating:  # Only convolution commutes.
            with place.selected():
                taps = place.convert(place.library.flip(taps, along).conj(), place.type_name(taps))
        a, taps, correlating, prepared = taps, a, False, None
    others = [1 if i - a.ndim in along else k for i, k in enumerate(taps.shape)]
    a = place.library.broadcast_to(a, broadcast(tuple(a.shape), tuple(others)))
    options = ConvolutionOptions(
        _fewest_axes(taps, along),
        _MODES[r.mode],
        correlating,
        whole and place.type_name(taps) == "float64",
        r.method,
        ZERO if r.mode in ("valid", "circular") else _BORDERS[r.boundary],
        *_passed_channels(r, a, along),
        dtype,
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
        plan = session.plan(
            "filter", (reference, o, a.dtype, taps.dtype, a.shape, place.strides(a)), _KEPT_FILTERS, make
        )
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
        boundary: Boundary = "fill",
        dtype: Any = None,
        passed: int | Sequence[int] = (),
        channel_axis: int = -1,
    ) -> None:
        self._request = _Request(mode, method, axes, bool(correlate), boundary, dtype, passed, channel_axis)
        _check_names(self._request)
        place, (taps,) = locate(taps)
        self._is_learned = getattr(taps, "requires_grad", False)
        self._taps = taps if self._is_learned else place.copy(taps)

    def __call__(self, a: Array) -> Array:
        return _filter(a, self._taps, self._request, None if self._is_learned else self)


def convolve(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    method: Method = "auto",
    *,
    axes: Axes = None,
    boundary: Boundary = "fill",
    dtype: Any = None,
    passed: int | Sequence[int] = (),
    channel_axis: int = -1,
) -> Array:
    """As scipy.signal.convolve, along up to three `axes`, by default all. The other axes broadcast.

    The "causal" mode gives the first outputs of the full one, as many as in1 has entries. `boundary` says what lies
    around in1 = a b c d:

        "fill", "pad", "constant"         0 0 | a b c d | 0 0
        "replicate", "nearest", "edge"    a a | a b c d | d d
        "symm", "symmetric", "reflect"    b a | a b c d | d c
        "mirror"                          c b | a b c d | c b    which numpy.pad and PyTorch call "reflect"
        "wrap", "circular"                c d | a b c d | a b

    `dtype` is the result's. With it, an in1 of uint8 or uint16 is read as it is. A result of either type is rounded
    and saturated, from sums in the precision of the other operands. The channels in `passed`, along `channel_axis`,
    go to the result unfiltered. An operand that is empty along a convolved axis gives an empty result.
    """
    return _filter(in1, in2, _Request(mode, method, axes, False, boundary, dtype, passed, channel_axis))


def correlate(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    method: Method = "auto",
    *,
    axes: Axes = None,
    boundary: Boundary = "fill",
    dtype: Any = None,
    passed: int | Sequence[int] = (),
    channel_axis: int = -1,
) -> Array:
    """As scipy.signal.correlate, with the keywords of convolve."""
    return _filter(in1, in2, _Request(mode, method, axes, True, boundary, dtype, passed, channel_axis))
