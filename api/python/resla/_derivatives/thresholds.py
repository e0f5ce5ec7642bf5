"""Filters and truncations with thresholds for each matrix, as in solver/common/thresholds.h.

Which components are kept is constant almost everywhere, so of the thresholds only `shrink` has a slope.
"""

from resla import _matrix_operations as matrix
from resla._derivatives.common import Point, Rule, adjoint, indices, over, row, zeros_for
from resla._derivatives.functions import spectral_change, thin_svd
from resla._matrix_operations import RANK_WORD, MatrixOptions
from resla._place import Array, Place


def _thresholds(o: MatrixOptions, columns: list[Array]) -> list[Array]:
    """Each as a column, or else as the options' number."""
    numbers = o.first, o.number, o.atol, o.rtol, o.max_discarded, o.shrink
    return [x if x.shape[-1] else number for x, number in zip(columns, numbers, strict=True)]


def _unless_off(place: Place, x: Array) -> Array:
    return max(x, 0) if isinstance(x, int | float) else place.library.where(x >= 0, x, 0)


def _tails(place: Place, terms: Array) -> Array:
    """The sums from each entry to the last."""
    return place.library.flip(place.library.flip(terms, (-1,)).cumsum(-1), (-1,))


def _noise(place: Place, s: Array, long_side: int) -> tuple[Array, Array]:
    """Which values are noise by the Marchenko-Pastur rule, and how many entries their matrix has."""
    s = place.detach(s)
    at = place.arange(s.shape[-1], place.type_name(s))
    weights, entries = over(place, s, s[..., :1]) ** 2, (s.shape[-1] - at) * (long_side - at)
    is_noise = (weights - weights[..., -1:] <= 4 * _tails(place, weights) / entries**0.5).cumsum(-1) > 0
    width = place.convert(is_noise.sum(-1)[..., None], place.type_name(s))
    return is_noise, width * (width + long_side - s.shape[-1])


# ---- Truncation ----


def shares_of(place: Place, s: Array) -> Array:
    """Of the sum of the squared values."""
    weights = over(place, s, s[..., :1]) ** 2
    return over(place, weights, weights.sum(-1)[..., None])


def is_dropped(place: Place, s: Array, shares: Array, thresholds: list[Array]) -> Array:
    first, count, atol, rtol, max_discarded, shrink = thresholds
    at = indices(place, s.shape[-1]) - _unless_off(place, first)
    by_share = (_tails(place, shares) <= max_discarded) & ((s == 0) | (max_discarded > 0))
    by_size = (
        (s <= atol) | (((s <= rtol * s[..., :1]) | (s == 0)) & (rtol >= 0)) | ((s <= shrink) & (shrink > 0))
    )
    return (at < 0) | ((at >= count) & (count >= 0)) | by_share | by_size


def truncated(place: Place, o: MatrixOptions, a: Array, *columns: Array) -> list[Array]:
    xp, thresholds = place.library, _thresholds(o, list(columns))
    for x in columns[2:]:
        if x.shape[-1]:
            a = a * place.convert(xp.where(xp.isnan(x), xp.nan, 1.0), place.type_name(a))[..., None]
    u, s, vh = place.apply(matrix.SVD, MatrixOptions(o.method), a)
    shares = shares_of(place, s)
    dropped, levels = is_dropped(place, s, shares, thresholds), []
    if o.marchenko_pastur:
        is_noise, entries = _noise(place, s, max(a.shape[-2:]))
        square = over(place, (over(place, s, s[..., :1]) ** 2 * is_noise).sum(-1)[..., None], entries)
        dropped = dropped | is_noise
        levels = [s[..., :1].sum(-1)[..., None] * xp.where(square == 0, 1, square) ** 0.5 * (square != 0)]
    p = matrix.kept_triplets(o, a.shape, columns[0].shape)
    values = place.convert(
        xp.where(dropped, 0 * s, s - _unless_off(place, thresholds[-1])), place.type_name(s)
    )
    rank = place.convert((~dropped & ~xp.isnan(s)).sum(-1), "int32")
    return [u[..., :p], values[..., :p], vh[..., :p, :], rank, (shares * dropped).sum(-1), *levels]


# ---- Filters ----


def _filter_band(at: Point, s: Array) -> tuple[Array, Array]:
    """The values that the filter has left, and which it has kept: as many as its info says."""
    place, (first, *_, shrink) = at.place, _thresholds(at.options, list(at.inputs[1:]))
    number = indices(place, s.shape[-1]) - _unless_off(place, first)
    kept = (number >= 0) & (number < at.results[-1][..., RANK_WORD, None])
    left = place.library.where(kept, s - _unless_off(place, shrink), 0)
    return place.convert(left, place.type_name(s)), kept


def _noise_slopes(at: Point, s: Array) -> Array:
    is_noise, entries = _noise(at.place, s, max(at.inputs[0].shape[-2:]))
    return over(at.place, s * is_noise, entries * at.results[2])


def _shrinks(at: Point) -> bool:
    return bool(at.inputs[-1].shape[-1]) and "float" in at.place.type_name(at.inputs[-1])


def _filter_forward(at: Point, da: Array, *changes: Array) -> list[Array]:
    place = at.place
    u, s, vh = factors = thin_svd(place, at.inputs[0])
    left, kept = _filter_band(at, s)
    change = spectral_change(place, factors, left, kept, 1.0, da)
    if _shrinks(at):
        lost = place.convert(changes[-1] * (at.inputs[-1] >= 0), place.type_name(s))
        change = change - (u * row(kept * lost)) @ vh
    if not at.options.full:
        return [change, None]
    ds = (u.conj() * (da @ adjoint(vh))).real.sum(-2)
    return [change, ds, (_noise_slopes(at, s) * ds).sum(-1)[..., None], None]


def _filter_reverse(at: Point, g: Array, *others: Array) -> list[Array]:
    place, shrink = at.place, at.inputs[-1]
    u, s, vh = factors = thin_svd(place, at.inputs[0])
    left, kept = _filter_band(at, s)
    g = zeros_for(place, g, at.results[0])
    ga = spectral_change(place, factors, left, kept, 1.0, g)
    if at.options.full:
        gs = zeros_for(place, others[0], s) + zeros_for(place, others[1], at.results[2]) * _noise_slopes(
            at, s
        )
        ga = ga + (u * row(gs)) @ vh
    of_thresholds = [
        place.library.zeros_like(x) if is_wanted else None
        for x, is_wanted in zip(at.inputs[1:], at.wanted[1:], strict=True)
    ]
    if at.wanted[-1] and _shrinks(at):
        lost = ((u.conj() * (g @ adjoint(vh))).real.sum(-2) * kept).sum(-1)[..., None]
        of_thresholds[-1] = place.convert(-lost * (shrink >= 0), place.type_name(shrink))
    return [ga, *of_thresholds]


FILTER = Rule(_filter_forward, _filter_reverse)
