"""An array with its border along one axis, which counts from the last; and the adjoint of that."""

from resla._derivatives.common import indices
from resla._place import Array, Place, Shape
from resla._signal import MIRROR, REPLICATE, WRAP


def _along(a: Array, axis: int, index: slice | Array) -> Array:
    if isinstance(index, slice) and index.stop - index.start == a.shape[axis]:
        return a  # torch.autograd.functional cannot batch such a view
    return a[(..., index, *[slice(None)] * (-axis - 1))]


def _period(border: int, n: int) -> int:
    return n if border == WRAP else max(2 * n - 2, 1) if border == MIRROR else 2 * n


def _resized(a: Array, axis: int, *lengths: int) -> Shape:
    return (*a.shape[:axis], *lengths, *a.shape[a.ndim + axis + 1 :])


def _placed(place: Place, a: Array, axis: int, before: int, length: int) -> Array:
    """Among zeros."""
    return place.padded(
        a, _resized(a, axis, length), tuple([before if i == axis else 0 for i in range(-a.ndim, 0)])
    )


def extended(place: Place, a: Array, axis: int, border: int, before: int, length: int) -> Array:
    """The `length` entries that start so many before the first."""
    n, at = a.shape[axis], indices(place, length) - before
    if border == REPLICATE:
        return _along(a, axis, place.library.clip(at, 0, n - 1))
    at = at % _period(border, n)
    return _along(a, axis, place.library.where(at < n, at, 2 * n - 1 - (border == MIRROR) - at))


def folded(place: Place, g: Array, axis: int, border: int, before: int, n: int) -> Array:
    """Adds each entry of an extended array to the one of the n that it stands for."""
    if border == REPLICATE:
        total = _along(g, axis, slice(before, before + n))
        for end, outside in (0, slice(0, before)), (n - 1, slice(before + n, g.shape[axis])):
            total = total + _placed(
                place, _along(g, axis, outside).sum(axis).reshape(_resized(g, axis, 1)), axis, end, n
            )
        return total
    period = _period(border, n)
    start = -before % period
    count = (start + g.shape[axis] + period - 1) // period
    total = (
        _placed(place, g, axis, start, count * period).reshape(_resized(g, axis, count, period)).sum(axis - 1)
    )
    if period == n:
        return total
    back = place.library.flip(_along(total, axis, slice(n, period)), (axis,))
    return _along(total, axis, slice(0, n)) + _placed(place, back, axis, int(border == MIRROR), n)
