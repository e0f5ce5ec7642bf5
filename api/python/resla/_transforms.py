"""Any of numpy.fft's transforms, and scipy.fft's cosines and sines, as a chain of the library's, which take up to three distinct axes each."""

import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from resla._dtypes import COMPLEX, REAL, common_type
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape
from resla._places import locate
from resla._shapes import from_last

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Lengths: TypeAlias = Sequence[int | None] | None
Axes: TypeAlias = Sequence[int] | None
_Stage: TypeAlias = dict[int, int]  # the points along each axis; of real data, the first axis is halved

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}  # fft_norm
_MOST_AXES = 3
FOURIER, COSINE, SINE = range(3)


class TransformOptions(NamedTuple):
    axes: tuple[int, ...]  #: from the last; of real data, the last of these is halved
    inverse: bool
    norm: int
    points: int  #: along that axis, or zero for complex data
    basis: int = FOURIER
    type: int = 0  #: of cosines and sines
    orthogonal: bool = False


def _outputs(o: TransformOptions, dtype: str, a: Shape) -> list[Output]:
    if o.basis != FOURIER:
        return [(tuple(a), dtype)]
    shape = list(a)
    if o.points:
        shape[o.axes[-1]] = o.points if o.inverse else o.points // 2 + 1
    return [(tuple(shape), REAL[dtype] if o.points and o.inverse else COMPLEX[dtype])]


TRANSFORM = Operation(
    "fft",
    "a",
    TransformOptions,
    _outputs,
    native=lambda o: ("transform", (o.axes, o.inverse, o.norm, o.basis, o.type, o.orthogonal)),
)


def _points(shape: Shape, s: Lengths, axes: Axes, to_real: bool) -> list[tuple[int, int]]:
    """Each axis with its number of points, and NumPy's defaults filled in."""
    if axes is None:
        axes = range(-len(shape if s is None else s), 0)
    if s is None:
        s = [None] * len(axes)
    if len(s) != len(axes):
        raise ValueError("s and axes have different lengths")
    points = []
    for i, (axis, n) in enumerate(zip(axes, s, strict=True)):
        axis = from_last(axis, len(shape))
        if n is None and to_real and i == len(axes) - 1:
            n = 2 * (shape[axis] - 1)
        elif n is None or n == -1:
            n = shape[axis]
        points.append((axis, check_points(n)))
    return points


def check_points(n: int) -> int:
    if n < 1:
        raise ValueError(f"invalid number of FFT data points ({n})")
    return n if isinstance(n, int) or hasattr(n, "node") else operator.index(n)  # A symbolic size has a node.


def _stages(points: list[tuple[int, int]]) -> list[_Stage]:
    """Groups the axes from the last, so that the halved one leads the first stage."""
    stages: list[_Stage] = []
    for axis, n in reversed(points):
        if not stages or axis in stages[-1] or len(stages[-1]) == _MOST_AXES:
            stages.append({})
        stages[-1][axis] = n
    return stages


def _resized(place: Place, a: Array, stage: _Stage, halved: bool, dtype: str) -> Array:
    """Cropped as a view, or padded with zeros as a copy."""
    shape = list(a.shape)
    for turn, (axis, n) in enumerate(stage.items()):
        shape[axis] = n // 2 + 1 if halved and turn == 0 else n
    if list(a.shape) != shape:
        a = a[tuple([slice(min(old, new)) for old, new in zip(a.shape, shape, strict=True)])]
    a = place.convert(a, dtype)
    return a if list(a.shape) == shape else place.padded(a, tuple(shape), (0,) * len(shape))


def deliver(result: Array, out: Array) -> Array:
    if out is None:
        return result
    if not hasattr(out, "shape") or not hasattr(out, "dtype"):
        raise TypeError(
            f"out is a {type(out).__name__}, not an array; pass one like the result, or use the result itself"
        )
    place, _ = locate(result, out)
    if out.shape != result.shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, not {tuple(result.shape)}")
    if out.dtype != result.dtype:
        raise TypeError(f"out has the type {out.dtype}, not {result.dtype}")
    with place.selected():
        out[...] = result
    return out


def _scaling(norm: Norm) -> int:
    if norm not in _NORMS:
        raise ValueError(f"norm is {norm!r}; it must be 'backward', 'ortho' or 'forward'")
    return _NORMS[norm]


def transform(
    a: Array, s: Lengths, axes: Axes, norm: Norm, out: Array | None, *, real: bool, inverse: bool
) -> Array:
    place, (a,) = locate(a)
    dtype = common_type(place.type_name(a))
    scaling = _scaling(norm)
    if real and not inverse and dtype != REAL[dtype]:
        raise TypeError(f"the input is {dtype}; it must be real")
    chain = list(enumerate(_stages(_points(tuple(a.shape), s, axes, real and inverse))))
    if real and not chain:
        raise ValueError("a real transform needs an axis")
    for turn, stage in chain[::-1] if real and inverse else chain:
        is_real, along = real and turn == 0, tuple(stage)[::-1]
        a = _resized(
            place, a, stage, is_real and inverse, dtype if is_real and not inverse else COMPLEX[dtype]
        )
        options = TransformOptions(along, inverse, scaling, stage[along[-1]] if is_real else 0)
        a = place.apply(TRANSFORM, options, a)[0]
    return deliver(a, out)


def cosines(
    basis: int,
    inverse: bool,
    x: Array,
    type: int,
    s: Lengths,
    axes: Axes,
    norm: Norm,
    orthogonalize: bool | None,
) -> Array:
    place, (x,) = locate(x)
    dtype, scaling = common_type(place.type_name(x)), _scaling(norm)
    if type not in (2, 3):
        raise ValueError(f"type is {type!r}; it must be 2 or 3")
    points = _points(tuple(x.shape), s, axes, False)
    if len({axis for axis, _ in points}) < len(points):
        raise ValueError("all axes must be unique")
    orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    for stage in _stages(points):
        options = TransformOptions(tuple(stage), inverse, scaling, 0, basis, int(type), orthogonal)
        x = place.apply(TRANSFORM, options, _resized(place, x, stage, False, dtype))[0]
    return x
