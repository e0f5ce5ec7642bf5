"""The rules for transforms, which are linear, and convolutions, which are linear in each input."""

from resla import _signal, _transforms
from resla._derivatives.borders import extended, folded
from resla._derivatives.common import Point, Rule, indices
from resla._place import Array, Place
from resla._signal import CIRCULAR, SAME, VALID, ZERO, ConvolutionOptions

_ORTHO = 1  # fft_norm: the other two are each other's adjoints


def _transform_forward(at: Point, d: Array) -> list[Array]:
    return at.place.dispatch(_transforms.TRANSFORM, at.options, d)


def _weigh_ends(place: Place, o: _transforms.TransformOptions, x: Array, weight: float) -> Array:
    """The first cosine or the last sine, along each axis."""
    for axis in o.axes:
        end = x.shape[axis] - 1 if o.basis == _transforms.SINE else 0
        is_end = indices(place, x.shape[axis]).reshape(-1, *[1] * (-axis - 1)) == end
        x = place.library.where(is_end, x * weight, x)
    return x


def _transform_reverse(at: Point, g: Array) -> list[Array]:
    place, o = at.place, at.options
    back = o._replace(inverse=not o.inverse, norm=2 * _ORTHO - o.norm)
    if o.basis != _transforms.FOURIER and not o.orthogonal:
        # Type 3 is the transpose of type 2, but for halving its end entry.
        if (o.type == 2) != o.inverse:
            return place.dispatch(_transforms.TRANSFORM, back, _weigh_ends(place, o, g, 2))
        return [_weigh_ends(place, o, place.dispatch(_transforms.TRANSFORM, back, g)[0], 0.5)]
    if not o.points:
        return place.dispatch(_transforms.TRANSFORM, back, g)
    # Each frequency of real data stands for its negative too, unless that is itself.
    axis = o.axes[-1]
    bins = indices(place, o.points // 2 + 1).reshape(-1, *[1] * (-axis - 1))
    times = 1 + ((bins > 0) & (2 * bins < o.points))
    if o.inverse:
        return [place.dispatch(_transforms.TRANSFORM, back, g)[0] * times]
    return place.dispatch(_transforms.TRANSFORM, back, g / times)


def _convolve(place: Place, o: ConvolutionOptions, a: Array, taps: Array) -> Array:
    return place.dispatch(_signal.CONVOLUTION, o, a, taps)[0]


def _unless_passed(at: Point, filtered: Array, passed: Array | int = 0) -> Array:
    """The first in the channels that are filtered, and the second in the others."""
    place, o = at.place, at.options
    if not o.passed:
        return filtered
    channels = indices(place, filtered.shape[o.channel_axis]).reshape(-1, *[1] * (-o.channel_axis - 1))
    is_passed = channels < 0
    for channel in range(64):
        if o.passed >> channel & 1:
            is_passed = is_passed | (channels == channel)
    return place.library.where(is_passed, passed, filtered)


def _convolution_forward(at: Point, da: Array, of_taps: Array) -> list[Array]:
    (a, taps), o = at.inputs, at.options._replace(integers=False)
    return [_convolve(at.place, o, da, taps) + _unless_passed(at, _convolve(at.place, o, a, of_taps))]


def _circular_reverse(at: Point, o: ConvolutionOptions, g: Array) -> list[Array]:
    place, (a, taps) = at.place, at.inputs
    ga = _convolve(place, o._replace(correlate=not o.correlate), g, taps) if at.wanted[0] else None
    if not at.wanted[1]:
        return [ga, None]
    lags = _convolve(place, o._replace(correlate=True), *((a, g) if o.correlate else (g, a)))
    for axis in o.axes:
        if taps.shape[axis] < lags.shape[axis]:
            lags = lags[(..., slice(taps.shape[axis]), *[slice(None)] * (-axis - 1))]
    return [ga, lags]


def _offset(mode: int, taps: int) -> int:
    """Of the first output among those of the full convolution."""
    return (taps - 1) // 2 if mode == SAME else taps - 1 if mode == VALID else 0


def _linear_reverse(at: Point, o: ConvolutionOptions, g: Array) -> list[Array]:
    """Every mode crops the full convolution, and a correlation is one with the taps reflected."""
    place, (a, taps) = at.place, at.inputs
    shape, before = list(g.shape), [0] * g.ndim
    for axis in o.axes:
        shape[axis] = a.shape[axis] + taps.shape[axis] - 1
        before[axis] = _offset(o.mode, taps.shape[axis])
    whole = place.padded(g, tuple(shape), tuple(before))
    ga = (
        _convolve(place, o._replace(mode=VALID, correlate=not o.correlate), whole, taps)
        if at.wanted[0]
        else None
    )
    if not at.wanted[1]:
        return [ga, None]
    lags = _convolve(place, o._replace(mode=VALID, correlate=True), whole, a)
    return [ga, place.library.flip(lags, o.axes).conj() if o.correlate else lags]


def _bordered_reverse(at: Point, o: ConvolutionOptions, g: Array) -> list[Array]:
    """It is the valid convolution of the input with its border."""
    place, (a, taps) = at.place, at.inputs
    before = [taps.shape[axis] - 1 - _offset(o.mode, taps.shape[axis]) for axis in o.axes]
    wide = a
    for axis, first in zip(o.axes, before, strict=True):
        wide = extended(place, wide, axis, o.border, first, g.shape[axis] + taps.shape[axis] - 1)
    ga, of_taps = _linear_reverse(at._replace(inputs=(wide, taps)), o._replace(mode=VALID, border=ZERO), g)
    for axis, first in zip(o.axes, before, strict=True):
        ga = None if ga is None else folded(place, ga, axis, o.border, first, a.shape[axis])
    return [ga, of_taps]


def _convolution_reverse(at: Point, g: Array) -> list[Array]:
    o = at.options._replace(
        integers=False, passed=0, method="auto"
    )  # The named one may not take these shapes.
    reverse = _circular_reverse if o.mode == CIRCULAR else _bordered_reverse if o.border else _linear_reverse
    filtered = at._replace(inputs=(_unless_passed(at, at.inputs[0]), at.inputs[1]))
    ga, of_taps = reverse(filtered, o, _unless_passed(at, g))
    ga = None if ga is None else _unless_passed(at, ga, g)
    if of_taps is None:
        return [ga, None]
    shape = at.inputs[1].shape
    shared = tuple([axis for axis, n in enumerate(shape) if n != of_taps.shape[axis]])
    return [ga, of_taps.sum(shared).reshape(shape) if shared else of_taps]


TRANSFORM = Rule(_transform_forward, _transform_reverse, needs_inputs=False, needs_results=False)
CONVOLUTION = Rule(_convolution_forward, _convolution_reverse, needs_results=False)
