"""scipy.fft's discrete cosine and sine transforms, of types 2 and 3.

`overwrite_x` and `workers` are accepted for SciPy's sake, and change nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from resla._place import Array
from resla._places import with_shortcuts
from resla._shapes import listed
from resla._transforms import COSINE, SINE, Norm, check_points, cosines

_Numbers: TypeAlias = int | Sequence[int] | None


def _named(function: Callable[..., Array], name: str, doc: str) -> Callable[..., Array]:
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "resla.fft", doc
    return with_shortcuts(function)


def _functions(name: str, basis: int, inverse: bool) -> tuple[Callable[..., Array], Callable[..., Array]]:
    def one(
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: Any = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        s = None if n is None else [check_points(n)]
        return cosines(basis, inverse, x, type, s, [axis], norm, orthogonalize)

    def many(
        x: Array,
        type: int = 2,
        s: _Numbers = None,
        axes: _Numbers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: Any = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        lengths, along = None if s is None else listed(s), None if axes is None else listed(axes)
        return cosines(basis, inverse, x, type, lengths, along, norm, orthogonalize)

    return (
        _named(one, name, f"scipy.fft.{name} of `type` 2 or 3 along one axis, of `n` points."),
        _named(many, f"{name}n", f"As {name}, along `axes`, by default all, of `s` points."),
    )


dct, dctn = _functions("dct", COSINE, False)
idct, idctn = _functions("idct", COSINE, True)
dst, dstn = _functions("dst", SINE, False)
idst, idstn = _functions("idst", SINE, True)
