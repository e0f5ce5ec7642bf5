"""The rules for the SVD, eigh and QR.

Each factor moves partly within its own span, by a skew-Hermitian matrix, and partly out of it. A full factor's
further columns follow with the least rotation, which is right for any loss that depends only on their span.
"""

from resla._derivatives.common import (
    TIE,
    Point,
    Rule,
    adjoint,
    column,
    diagonal,
    guarded,
    hermitian_part,
    is_complex,
    on_diagonal,
    over,
    pivots,
    row,
    skew_part,
    zeros_for,
)
from resla._dtypes import EPSILON
from resla._place import Array, Place


def _with_complement(place: Place, q: Array, change: Array) -> Array:
    """The tangent of all of q's columns, from that of the leading ones."""
    k = change.shape[-1]
    return (
        change if k == q.shape[-1] else place.joined([change, -q[..., :k] @ (adjoint(change) @ q[..., k:])])
    )


def _without_complement(q: Array, g: Array, k: int) -> Array:
    """The adjoint of that."""
    return g if k == q.shape[-1] else g[..., :k] - q[..., k:] @ (adjoint(g[..., k:]) @ q[..., :k])


def _phase_change(place: Place, v: Array, dv: Array) -> Array:
    """What each column must be multiplied by, and gain, for its pivot to stay real."""
    at = pivots(place, v)
    return row(-1j * (dv.imag * at).sum(-2) / (v.real * at).sum(-2))


def _with_phase_cotangent(place: Place, v: Array, gv: Array, turning: Array) -> Array:
    """`turning` is the loss's derivative by each column's phase."""
    at = pivots(place, v)
    return gv - 1j * (at * row(turning / (v.real * at).sum(-2)))


def _turning(v: Array, gv: Array) -> Array:
    return (v.conj() * gv).imag.sum(-2)


def _gaps(values: Array) -> Array:
    return row(values) - column(values)


def _over_gaps(place: Place, values: Array, p: Array) -> Array:
    """At a tie the vectors have no derivative, and theirs alone are not finite. Those of zeros are left still."""
    zeros = values == 0
    still = on_diagonal(place, values.shape[-1]) | (row(zeros) & column(zeros))
    return place.quotient(p * ~still, place.library.where(still, 1, _gaps(values)))


def _cotangent_over_gaps(place: Place, values: Array, of_values: Array, top: Array, unused: Array) -> Array:
    """A tie adds nothing if the loss does not use both its values and its vectors.

    If it does, the gradient cannot be had from the cotangents, and an exact tie gives NaN.
    """
    gaps, size, ignored = _gaps(values), abs(values), of_values == 0
    tied = abs(gaps) <= TIE * EPSILON[place.type_name(values)] * place.library.maximum(
        row(size), column(size)
    )
    harmless = (row(ignored) & column(ignored)) | (unused & unused.mT)
    return over(place, top, gaps, on_diagonal(place, values.shape[-1]) | (tied & harmless))


def _as_diagonal(place: Place, values: Array) -> Array:
    return on_diagonal(place, values.shape[-1]) * row(values)


def _svd_forward(at: Point, da: Array) -> list[Array]:
    place, (all_u, s, all_vh) = at.place, at.results
    k, all_u, all_v = s.shape[-1], guarded(place, all_u, s), adjoint(all_vh)
    u, v = all_u[..., :k], all_v[..., :k]
    da = hermitian_part(da) if at.options.hermitian else da
    da_v = da @ v
    p = adjoint(u) @ da_v
    together, apart = _over_gaps(place, s, hermitian_part(p)), over(place, skew_part(p), row(s) + column(s))
    du, dv = u @ (together + apart), v @ (together - apart)
    if u.shape[-2] > k:
        du = du + over(place, da_v - u @ p, row(s))
    if v.shape[-2] > k:
        dv = dv + over(place, adjoint(da) @ u - v @ adjoint(p), row(s))
    if is_complex(place, v) and k:
        phase = _phase_change(place, v, dv)
        du, dv = du + u * phase, dv + v * phase
    return [_with_complement(place, all_u, du), diagonal(p).real, adjoint(_with_complement(place, all_v, dv))]


def _svd_vectors_reverse(at: Point, gu: Array, gs: Array, gv: Array) -> Array:
    place, (u, s, vh) = at.place, at.results
    k, u, v = s.shape[-1], guarded(place, u, s), adjoint(vh)
    gu, gv = _without_complement(u, gu, k), _without_complement(v, gv, k)
    u, v = u[..., :k], v[..., :k]
    if is_complex(place, v) and k:
        gv = _with_phase_cotangent(place, v, gv, _turning(u, gu) + _turning(v, gv))
    in_u, in_v = adjoint(u) @ gu, adjoint(v) @ gv
    gp = (
        _cotangent_over_gaps(place, s, gs, skew_part(in_u + in_v), (in_u == 0) & (in_v == 0))
        + over(place, skew_part(in_u - in_v), row(s) + column(s))
        + _as_diagonal(place, gs)
    )
    if v.shape[-2] > k:
        return u @ adjoint(v @ adjoint(gp) + over(place, gv - v @ in_v, row(s)))
    return (u @ gp + over(place, gu - u @ in_u, row(s)) if u.shape[-2] > k else u @ gp) @ adjoint(v)


def _svd_reverse(at: Point, gu: Array, gs: Array, gvh: Array) -> list[Array]:
    place, (u, s, vh) = at.place, at.results
    if gu is None and gvh is None:
        ga = (guarded(place, u[..., : s.shape[-1]], s) * row(gs)) @ vh[..., : s.shape[-1], :]
    else:
        ga = _svd_vectors_reverse(
            at, zeros_for(place, gu, u), zeros_for(place, gs, s), adjoint(zeros_for(place, gvh, vh))
        )
    return [hermitian_part(ga) if at.options.hermitian else ga]


def _eigh_forward(at: Point, da: Array) -> list[Array]:
    place, (w, v) = at.place, at.results
    v = guarded(place, v, w)
    p = adjoint(v) @ hermitian_part(da) @ v
    dv = v @ _over_gaps(place, w, p)
    if is_complex(place, v) and w.shape[-1]:
        dv = dv + v * _phase_change(place, v, dv)
    return [diagonal(p).real, dv]


def _eigh_reverse(at: Point, gw: Array, gv: Array) -> list[Array]:
    place, (w, v) = at.place, at.results
    v = guarded(place, v, w)
    if gv is None:
        return [(v * row(gw)) @ adjoint(v)]
    gw = zeros_for(place, gw, w)
    if is_complex(place, v) and w.shape[-1]:
        gv = _with_phase_cotangent(place, v, gv, _turning(v, gv))
    inner = adjoint(v) @ gv
    gp = _cotangent_over_gaps(place, w, gw, skew_part(inner), inner == 0) + _as_diagonal(place, gw)
    return [v @ gp @ adjoint(v)]


def _lower_half(place: Place, a: Array) -> Array:
    """The lower triangle, with half the diagonal."""
    return (place.library.tril(a) + place.library.tril(a, -1)) / 2


def _qr_forward(at: Point, da: Array) -> list[Array]:
    place, (all_q, all_r) = at.place, at.results
    k = min(da.shape[-2:])
    q, r = all_q[..., :k], all_r[..., :k, :]
    moved = place.over_triangle(da[..., :k], r[..., :k], upper=True)
    within = adjoint(q) @ moved
    turn = 2 * skew_part(_lower_half(place, within))
    dr = place.library.triu(adjoint(q) @ da - turn @ r)
    dq = _with_complement(place, all_q, moved + q @ (turn - within))
    return [dq, place.padded(dr, tuple(all_r.shape), (0,) * dr.ndim)]


def _qr_reverse(at: Point, gq: Array, gr: Array) -> list[Array]:
    place, (q, r) = at.place, at.results
    k = min(q.shape[-2], r.shape[-1])
    gq = _without_complement(q, zeros_for(place, gq, q), k)
    gr = place.library.triu(zeros_for(place, gr, r))
    gr = gr if gr.shape[-2] == k else gr[..., :k, :]
    q, r = q[..., :k], r[..., :k, :]
    within = adjoint(q) @ gq
    of_turn = _lower_half(place, 2 * skew_part(within - gr @ adjoint(r)))
    leading = place.over_triangle(gq + q @ (of_turn - within), adjoint(r[..., :k]), upper=False)
    ga = q @ gr
    return [ga + place.padded(leading, tuple(ga.shape), (0,) * ga.ndim)]


SVD = Rule(_svd_forward, _svd_reverse, needs_inputs=False)
EIGH = Rule(_eigh_forward, _eigh_reverse, needs_inputs=False)
QR = Rule(_qr_forward, _qr_reverse, needs_inputs=False)
