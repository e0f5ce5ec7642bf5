"""NumPy's rules for shapes and axes, in plain Python that torch.compile can trace at symbolic sizes."""

import operator
from typing import Any

from numpy.exceptions import AxisError

from resla._place import Shape


def broadcast(first: Shape, second: Shape) -> Shape:
    ndim = max(len(first), len(second))
    lengths = []
    for m, n in zip((1,) * (ndim - len(first)) + first, (1,) * (ndim - len(second)) + second, strict=True):
        if m != n and m != 1 and n != 1:
            raise ValueError(f"the shapes {first} and {second} cannot be broadcast together")
        lengths.append(n if m == 1 else m)
    return tuple(lengths)


def from_last(axis: int, ndim: int) -> int:
    """As a negative number, which stays right when vmap adds an axis."""
    if not -ndim <= operator.index(axis) < ndim:
        raise AxisError(axis, ndim)
    return operator.index(axis) % ndim - ndim


def listed(numbers: Any) -> Any:
    """One number, even in an array, as a list of it."""
    return numbers if hasattr(numbers, "__len__") and getattr(numbers, "ndim", 1) > 0 else [numbers]


def axes_from_last(axes: Any, ndim: int) -> tuple[int, ...]:
    """One or several, or with None all."""
    return tuple([from_last(axis, ndim) for axis in (range(ndim) if axes is None else listed(axes))])
