"""Any of numpy.fft's transforms as a chain of the library's, which take up to three distinct axes each."""

import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias

from numpy.lib.array_utils import normalize_axis_index

from resla._contexts import context_for
from resla._dtypes import COMPLEX, REAL, common_type
from resla._places import Array, Place, Shape, locate

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Lengths: TypeAlias = Sequence[int | None] | None
Axes: TypeAlias = Sequence[int] | None
_Stage: TypeAlias = dict[int, int]  # the points along each axis; of real data, the first axis is halved

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}  # fft_norm
_MOST_AXES = 3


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
        axis = normalize_axis_index(axis, len(shape))
        if n is None and to_real and i == len(axes) - 1:
            n = 2 * (shape[axis] - 1)
        elif n is None or n == -1:
            n = shape[axis]
        points.append((axis, check_points(n)))
    return points


def check_points(n: int) -> int:
    if operator.index(n) < 1:
        raise ValueError(f"invalid number of FFT data points ({n})")
    return operator.index(n)


def _stages(points: list[tuple[int, int]]) -> list[_Stage]:
    """Groups the axes from the last, so that the halved one leads the first stage."""
    stages: list[_Stage] = []
    for axis, n in reversed(points):
        if not stages or axis in stages[-1] or len(stages[-1]) == _MOST_AXES:
            stages.append({})
        stages[-1][axis] = n
    return stages


def _shape(a: Array, stage: _Stage, halved: bool) -> Shape:
    shape = [stage.get(axis, length) for axis, length in enumerate(a.shape)]
    if halved:
        axis = next(iter(stage))
        shape[axis] = shape[axis] // 2 + 1
    return tuple(shape)


def _resized(place: Place, a: Array, shape: Shape, dtype: str) -> Array:
    """Cropped as a view, or padded with zeros as a copy."""
    if a.shape == shape:
        return place.convert(a, dtype)
    kept = tuple(slice(min(old, new)) for old, new in zip(a.shape, shape, strict=True))
    a = a[kept]
    if a.shape == shape:
        return place.convert(a, dtype)
    padded = place.zeros(shape, dtype)
    with place.selected():
        padded[kept] = a
    return padded


def _run(place: Place, a: Array, stage: _Stage, types: tuple[str, str], inverse: bool, norm: int) -> Array:
    real = types[0] != types[1]
    a = _resized(place, a, _shape(a, stage, real and inverse), types[0])
    out = place.empty(_shape(a, stage, real and not inverse), types[1])
    axes = tuple(reversed(stage))
    context_for(place).transform(place.stream(), place.export(a), place.export(out), axes, inverse, norm)
    return out


def _deliver(result: Array, out: Array) -> Array:
    place, _ = locate(result, out)
    if out.shape != result.shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, not {tuple(result.shape)}")
    if out.dtype != result.dtype:
        raise TypeError(f"out has the type {out.dtype}, not {result.dtype}")
    with place.selected():
        out[...] = result
    return out


def transform(
    a: Array, s: Lengths, axes: Axes, norm: Norm, out: Array | None, *, real: bool, inverse: bool
) -> Array:
    place, (a,) = locate(a)
    dtype = common_type(a.dtype, widen_halves=True)
    if norm not in _NORMS:
        raise ValueError(f"norm is {norm!r}; it must be 'backward', 'ortho' or 'forward'")
    if real and not inverse and dtype != REAL[dtype]:
        raise TypeError(f"the input is {dtype}; it must be real")
    stages = _stages(_points(tuple(a.shape), s, axes, real and inverse))
    types = [(COMPLEX[dtype], COMPLEX[dtype])] * len(stages)
    if real and not stages:
        raise ValueError("a real transform needs an axis")
    if real:
        types[0] = (COMPLEX[dtype], REAL[dtype]) if inverse else (dtype, COMPLEX[dtype])
    chain = list(zip(stages, types, strict=True))
    for stage, pair in reversed(chain) if real and inverse else chain:
        a = _run(place, a, stage, pair, inverse, _NORMS[norm])
    return a if out is None else _deliver(a, out)
