"""The form of a rule, and the small steps that several share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from resla._dtypes import EPSILON, REAL
from resla._place import Array, Place

#: Takes a place, the options and the inputs.
Composite: TypeAlias = Callable[..., list[Array]]

_SIGN_SHARE = 0.999  # SVD_SIGN_SHARE
#: Two values are tied if gap <= TIE * eps * their scale.
TIE = 16


class Point(NamedTuple):
    """Where a derivative is taken."""

    place: Place
    options: Any
    inputs: Sequence[Array]
    results: Sequence[Array]
    wanted: Sequence[bool]  #: of each input, whether its cotangent is


class Rule(NamedTuple):
    forward: Callable[..., Sequence[Array]]  #: from the inputs' tangents to the results'
    reverse: Callable[
        ..., Sequence[Array]
    ]  #: from the results' cotangents, which may be None, to the inputs'
    needs_inputs: bool = True
    needs_results: bool = True


def adjoint(a: Array) -> Array:
    return a.conj().mT


def hermitian_part(a: Array) -> Array:
    return (a + adjoint(a)) / 2


def skew_part(a: Array) -> Array:
    return (a - adjoint(a)) / 2


def row(values: Array) -> Array:
    return values[..., None, :]


def column(values: Array) -> Array:
    return values[..., :, None]


def diagonal(a: Array) -> Array:
    return a.diagonal(0, -2, -1)


def indices(place: Place, count: int) -> Array:
    return place.arange(count, "int32")


def on_diagonal(place: Place, count: int) -> Array:
    return column(indices(place, count)) == indices(place, count)


def is_complex(place: Place, a: Array) -> bool:
    return REAL[place.type_name(a)] != place.type_name(a)


def zeros_for(place: Place, cotangent: Array | None, result: Array) -> Array:
    return place.library.zeros_like(result) if cotangent is None else cotangent


def over(place: Place, top: Array, bottom: Array, skipped: Array | None = None) -> Array:
    """The quotient, or zero where it is `skipped`: by default, where the divisor is zero."""
    skipped = bottom == 0 if skipped is None else skipped
    return top * ~skipped / place.library.where(skipped, 1, bottom)


def with_kink(place: Place, a: Array, value: Array, where: Array, order: int) -> Array:
    """The same matrices, but `where` one has a kink, its derivatives by its `value` are NaN from this order."""
    still = place.library.where(where, value - place.detach(value), 1)
    return a * row(1 + where * still ** (order - 0.5))


def guarded(place: Place, vectors: Array, values: Array) -> Array:
    """For use in a rule. Differentiating that again divides by the values' gaps, so a tie would give noise."""
    if place.is_plain(vectors) or values.shape[-1] < 2:
        return vectors
    xp, fixed = place.library, place.detach(values)
    least = TIE * EPSILON[place.type_name(values)] * xp.amax(abs(fixed), -1)
    tied = xp.amin(abs(fixed[..., 1:] - fixed[..., :-1]), -1) <= least
    return with_kink(place, vectors, values[..., :1], tied[..., None], 1)


def from_lower(place: Place, a: Array) -> Array:
    """The Hermitian matrix that has this lower triangle."""
    xp = place.library
    lower = xp.tril(a)
    return hermitian_part(lower + xp.tril(lower, -1))


def pivots(place: Place, v: Array) -> Array:
    """Where each column has the entry that the sign rule makes real and positive."""
    size = abs(v)
    large = size >= _SIGN_SHARE * row(place.library.amax(size, -2))
    return large & (large.cumsum(-2) == 1)
