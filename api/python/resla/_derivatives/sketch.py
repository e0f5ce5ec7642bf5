"""The random matrix of solver/common/sketch.h, so that a differentiated svd_lowrank gives the same result.

It is an operation of its own, since compilers take it that signed integers never wrap round.
"""

import math
from typing import NamedTuple

from resla._dtypes import REAL
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape


class SketchOptions(NamedTuple):
    seed: int
    cols: int
    dtype: str


def _signed(bits: int) -> int:
    return bits - (bits >> 63 << 64)


def _shifted(x: Array, places: int) -> Array:
    return (x >> places) & ((1 << (64 - places)) - 1)


def _bits(key: Array, at: Array) -> Array:
    x = key + (at + 1) * _signed(0x9E3779B97F4A7C15)
    x = (x ^ _shifted(x, 30)) * _signed(0xBF58476D1CE4E5B9)
    x = (x ^ _shifted(x, 27)) * _signed(0x94D049BB133111EB)
    return x ^ _shifted(x, 31)


def _outputs(o: SketchOptions, dtype: str, rows: Shape) -> list[Output]:
    return [((*rows, o.cols), o.dtype)]


def _run(place: Place, o: SketchOptions, operands: list[Array]) -> None:
    xp, (rows, out) = place.library, operands
    bits = _bits(_bits(_bits(o.seed, place.arange(1, "int64")), place.arange(o.cols, "int64")), rows[:, None])
    radius = xp.sqrt(-2 * xp.log((place.convert(_shifted(bits, 32), "float64") + 0.5) / 2**32))
    angle = place.convert(bits & 0xFFFFFFFF, "float64") * (2 * math.pi / 2**32)
    out[...] = radius * (xp.cos(angle) if REAL[o.dtype] == o.dtype else xp.cos(angle) + 1j * xp.sin(angle))


_SKETCH = Operation("sketch", "rows", SketchOptions, _outputs, run=_run)


def sketch(place: Place, seed: int, rows: int, cols: int, dtype: str) -> Array:
    wide = place.wide()
    return wide.apply(_SKETCH, SketchOptions(seed, cols, dtype), wide.arange(rows, "int64"))[0]
