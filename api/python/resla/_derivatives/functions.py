"""The rules for functions of a matrix: those that change its values, and keep its vectors.

Such a derivative multiplies the tangent, in the basis of the vectors, by divided differences of the function
(Daleckii and Krein). Those stay finite at repeated values, where the vectors' own derivatives do not. It is its
own adjoint, so one map serves both modes.
"""

from collections.abc import Callable

from resla import _matrix_operations as matrix
from resla._derivatives.common import (
    Point,
    Rule,
    adjoint,
    column,
    diagonal,
    from_lower,
    guarded,
    hermitian_part,
    indices,
    is_complex,
    on_diagonal,
    over,
    row,
    skew_part,
    zeros_for,
)
from resla._dtypes import EPSILON
from resla._matrix_operations import ALL, OFF, MatrixOptions
from resla._place import Array, Place


def _self_adjoint(change: Callable[[Point, Array], Array], needs_results: bool = False) -> Rule:
    def both(at: Point, d: Array) -> list[Array]:
        return [change(at, d)]

    return Rule(both, both, needs_results=needs_results)


def thin_svd(place: Place, a: Array, hermitian: bool = False) -> list[Array]:
    u, s, vh = place.apply(matrix.SVD, MatrixOptions(hermitian=hermitian), a)
    return [guarded(place, u, s), s, vh]


def _eigh(place: Place, a: Array, upper: bool = False) -> tuple[Array, Array]:
    w, v = place.apply(matrix.EIGH, MatrixOptions(upper=upper), a)
    return w, guarded(place, v, w)


def spectral_change(
    place: Place, factors: list[Array], g: Array, kept: Array, slopes: Array, d: Array
) -> Array:
    """Of U g(S) V^H. Where two values are both `kept`, g's divided difference is among the `slopes`."""
    xp, (u, s, vh) = place.library, factors
    slopes = slopes * place.convert(row(kept) & column(kept), place.type_name(s))
    gaps, sums = row(s) - column(s), row(s) + column(s)
    of_hermitian = slopes + over(place, row(g) - column(g), gaps, (gaps == 0) | (row(kept) & column(kept)))
    of_skew = xp.where(sums == 0, slopes, over(place, row(g) + column(g), sums))
    outside = diagonal(of_skew)  # g(s) / s
    if vh.shape[-1] > s.shape[-1]:
        u, vh, d = adjoint(vh), adjoint(u), adjoint(d)
    d_v = d @ adjoint(vh)
    p = adjoint(u) @ d_v
    inner = of_hermitian * hermitian_part(p) + of_skew * skew_part(p)
    if u.shape[-2] == s.shape[-1]:
        return u @ inner @ vh
    change = (u @ inner + (d_v - u @ p) * row(outside)) @ vh
    return adjoint(change) if factors[2].shape[-1] > s.shape[-1] else change


# ---- Polar factors and rotations ----


def _polar_change(at: Point, d: Array) -> Array:
    factors = thin_svd(at.place, at.inputs[0])
    ones = at.place.library.ones_like(factors[1])
    return spectral_change(at.place, factors, ones, ones > 0, 0.0, d)


def _polar_forward(at: Point, da: Array) -> list[Array]:
    dq = _polar_change(at, da)
    if not at.options.full:
        return [dq]
    return [dq, hermitian_part(adjoint(dq) @ at.inputs[0] + adjoint(at.results[0]) @ da)]


def _polar_reverse(at: Point, gq: Array, gp: Array = None) -> list[Array]:
    if gp is None:
        return [_polar_change(at, gq)]
    q, gp = at.results[0], hermitian_part(gp)
    return [_polar_change(at, zeros_for(at.place, gq, q) + at.inputs[0] @ gp) + q @ gp]


def _shared_phases(place: Place, w: Array, pulls: Array) -> Array:
    """The turns t of the vectors' phases that add up to zero, and make pulls - w t the same for all.

    Only the first value may be zero or negative.
    """
    first, later = w[..., :1], over(place, 1.0, w[..., 1:])
    excess = (pulls[..., 1:] - pulls[..., :1]) * later
    turn = over(place, -excess.sum(-1)[..., None], 1 + first * later.sum(-1)[..., None])
    return place.joined([turn, excess + first * turn * later])


def _rotation_change(at: Point, d: Array) -> Array:
    """R^H A is Hermitian, but for an imaginary multiple of I that holds the determinant."""
    place, (a,), (r,) = at.place, at.inputs, at.results
    w, v = _eigh(place, hermitian_part(adjoint(r) @ a))
    u, own = r @ v, on_diagonal(place, w.shape[-1])
    p, sums = adjoint(u) @ d @ v, row(w) + column(w)
    turn = over(place, 2 * skew_part(p), sums, own | (sums == 0))
    if is_complex(place, a):
        turn = turn + 1j * (own * row(_shared_phases(place, w, diagonal(p).imag)))
    return u @ turn @ adjoint(v)


# ---- Powers ----


def _kept_in_power(place: Place, o: MatrixOptions, w: Array) -> tuple[Array, Array]:
    """The shifted values, and which are kept, as in solver/common/power.h."""
    xp, eps = place.library, EPSILON[place.type_name(w)]
    top, doubt = w[..., -1:].clip(0), (-w[..., :1]).clip(0)
    size, shift = xp.maximum(top, doubt), o.shift + o.relative_shift * top
    noise = (8 + 2 * w.shape[-1] ** 0.5) * eps * size
    is_rounding = (doubt <= noise) | ((doubt <= eps**0.5 * size) & (2 * doubt > shift))
    shifted = xp.where(is_rounding, w.clip(0), w) + shift
    if _has_no_rule(o):
        return shifted, shifted > xp.maximum(noise, 2 * doubt)
    return shifted, (shifted > max(o.atol, 0.0)) & (shifted > o.rtol * shifted[..., -1:])


def _has_no_rule(o: MatrixOptions) -> bool:
    return o.shift == 0 and o.relative_shift == 0 and o.atol == OFF and o.rtol == OFF


def _power_slopes(at: Point) -> tuple[Array, Array]:
    """The vectors, and the power's divided differences."""
    place, o = at.place, at.options
    xp, p = place.library, o.exponent
    w, v = _eigh(place, at.inputs[0], o.upper)
    shifted, kept = _kept_in_power(place, o, w)
    base = xp.where(kept, shifted, 1)
    high, low = xp.maximum(row(base), column(base)), xp.minimum(row(base), column(base))
    # (high^p - low^p) / (high - low), with neither cancellation nor needless overflow.
    step = xp.log(low / high)
    tied = step == 0
    leading = high ** (p - 1) if p >= 0 else -(low**p) / high
    smooth = leading * xp.where(
        tied,
        abs(p) * (1 + (abs(p) - 1) * step / 2),
        over(place, xp.expm1(abs(p) * step), xp.expm1(step), tied),
    )
    powers = base**p * kept
    across = over(place, row(powers) - column(powers), row(w) - column(w))
    slopes = xp.where(row(kept) & column(kept), smooth, across)
    if p == 1 and _has_no_rule(o):  # What was dropped is noise about zero, where the slope is one too.
        slopes = xp.ones_like(slopes)
    return v, slopes


def _power_change(at: Point, d: Array, reverse: bool) -> list[Array]:
    place, (v, slopes) = at.place, _power_slopes(at)
    p = adjoint(v) @ hermitian_part(d) @ v
    inner, n = slopes * p, v.shape[-1]
    if at.options.relative_shift and n:  # The shift follows the largest value.
        largest = at.options.relative_shift * place.convert(
            indices(place, n) == n - 1, place.type_name(slopes)
        )
        source, target = (diagonal(slopes), largest) if reverse else (largest, diagonal(slopes))
        inner = inner + on_diagonal(place, n) * row(target * (source * diagonal(p).real).sum(-1)[..., None])
    return [v @ inner @ adjoint(v)]


# ---- Filters and fits ----


def in_band(place: Place, o: MatrixOptions, s: Array) -> tuple[Array, Array]:
    """The values that a filter leaves, and which of them follow the matrix's own."""
    at = indices(place, s.shape[-1])
    kept = (at >= o.first) & (at < (s.shape[-1] if o.number == ALL else o.first + o.number))
    kept = kept & (s > o.shrink if o.shrink else s >= 0)
    return (s - o.shrink) * kept, kept


def _filter_change(at: Point, d: Array) -> Array:
    factors = thin_svd(at.place, at.inputs[0])
    return spectral_change(at.place, factors, *in_band(at.place, at.options, factors[1]), 1.0, d)


def _at_constant_rank(a: Array, x: Array, d: Array) -> Array:
    """The change in x^H, for a's pseudo-inverse x (Golub and Pereyra). No product is a square of the long side."""
    if a.shape[-2] < a.shape[-1]:
        return adjoint(_at_constant_rank(adjoint(a), adjoint(x), adjoint(d)))
    left, right = d @ (x @ adjoint(x)), adjoint(x) @ (x @ d)
    return left - a @ (x @ left) + right - right @ (x @ a) - adjoint(x) @ (adjoint(d) @ adjoint(x))


def _inverse_change(at: Point, x: Array, d: Array) -> Array:
    """The change in x^H. With no cut-off only noise was dropped, and x is the more accurate in mixed units."""
    place, o, a = at.place, at.options, at.inputs[0]
    has_cutoff = o.atol != OFF or o.rtol != OFF
    if not has_cutoff and not o.ridge:
        return _at_constant_rank(from_lower(place, a) if o.hermitian else a, x, d)
    factors = thin_svd(place, a, o.hermitian)
    s = factors[1]
    kept = (s > max(o.atol, 0.0)) & (s > o.rtol * s[..., :1]) if has_cutoff else s >= 0
    if o.ridge:
        damped = 1 / (s * s + o.ridge)
        slopes = (o.ridge - row(s) * column(s)) * row(damped) * column(damped)
        return spectral_change(place, factors, s * damped * kept, kept, slopes, d)
    g = over(place, 1.0, s, ~kept)
    return spectral_change(place, factors, g, kept, -row(g) * column(g), d)


def _pinv_forward(at: Point, da: Array) -> list[Array]:
    return [adjoint(_inverse_change(at, at.results[0], hermitian_part(da) if at.options.hermitian else da))]


def _pinv_reverse(at: Point, gx: Array) -> list[Array]:
    return [_inverse_change(at, at.results[0], hermitian_part(gx) if at.options.hermitian else adjoint(gx))]


def _lstsq_forward(at: Point, da: Array, db: Array) -> list[Array]:
    place, (a, b), (x, residuals, _, _) = at.place, at.inputs, at.results
    (inverse,) = place.apply(matrix.PINV, at.options, a)
    dx = adjoint(_inverse_change(at, inverse, da)) @ b + inverse @ db
    of_residuals = 2 * row(((b - a @ x).conj() * (db - da @ x - a @ dx)).real.sum(-2))
    u, _, vh = thin_svd(place, a)
    return [dx, of_residuals[..., : residuals.shape[-1]], (u.conj() * (da @ adjoint(vh))).real.sum(-2), None]


def _lstsq_reverse(at: Point, gx: Array, of_residuals: Array, gs: Array, _: Array) -> list[Array]:
    place, (a, b), x = at.place, at.inputs, at.results[0]
    (inverse,) = place.apply(matrix.PINV, at.options, a)
    has_residuals = of_residuals is not None and of_residuals.shape[-1] > 0
    gr = 2 * (b - a @ x) * of_residuals if has_residuals else place.library.zeros_like(b)
    gx = zeros_for(place, gx, x) - adjoint(a) @ gr
    ga = _inverse_change(at, inverse, b @ adjoint(gx)) - gr @ adjoint(x) if at.wanted[0] else None
    if gs is not None and at.wanted[0]:
        u, _, vh = thin_svd(place, a)
        ga = ga + (u * row(gs)) @ vh
    return [ga, adjoint(inverse) @ gx + gr]


POLAR = Rule(_polar_forward, _polar_reverse)
ROTATION = _self_adjoint(_rotation_change, needs_results=True)
POWER = Rule(
    lambda at, d: _power_change(at, d, False), lambda at, g: _power_change(at, g, True), needs_results=False
)
FILTER = _self_adjoint(_filter_change)
PINV = Rule(_pinv_forward, _pinv_reverse)
LSTSQ = Rule(_lstsq_forward, _lstsq_reverse)
