"""Operations as chains of others that have rules. They take the library's place while it is differentiated."""

from resla import _matrix_operations as matrix
from resla._derivatives.common import adjoint, over, pivots, row, with_kink
from resla._derivatives.functions import in_band
from resla._derivatives.sketch import sketch
from resla._derivatives.thresholds import is_dropped, shares_of
from resla._dtypes import EPSILON
from resla._matrix_operations import ALL, MatrixOptions
from resla._place import Array, Place


def singular_values(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    return place.apply(matrix.SVD, MatrixOptions(o.method, o.hermitian), a)[1:2]


def some_eigenpairs(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    w, v = place.apply(matrix.EIGH, MatrixOptions(o.method, upper=o.upper), a)
    n = w.shape[-1]
    part = slice(n) if o.number == ALL else slice(n - o.number, n) if o.largest else slice(o.number)
    return [w[..., part], v[..., part]] if o.vectors else [w[..., part]]


def triangle(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    return place.apply(matrix.QR, MatrixOptions(o.method), a)[1:]


def _truncate(place: Place, o: MatrixOptions, a: Array) -> tuple[list[Array], Array, Array]:
    """The leading triplets, which of all k are kept, and the shares of all k, as in solver/common/truncation.h."""
    u, s, vh = place.apply(matrix.SVD, MatrixOptions(o.method), a)
    p = s.shape[-1] if o.number == ALL else o.number
    shares = shares_of(place, s)
    dropped = is_dropped(place, s, shares, [0, p, o.atol, o.rtol, o.max_discarded, 0.0])
    return [u[..., :p], (s * ~dropped)[..., :p], vh[..., :p, :]], ~dropped, shares


def truncated(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    triplets, kept, shares = _truncate(place, o, a)
    return [*triplets, place.convert((kept & (shares == shares)).sum(-1), "int32"), (shares * ~kept).sum(-1)]  # noqa: PLR0124


def pca(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    rough = row(a.mean(-2))
    rest = row((a - rough).mean(-2))  # which a large offset leaves to rounding
    (u, s, vh), kept, shares = _truncate(place, o, a - rough - rest)
    return [rough + rest, vh, u * row(s), s**2 / max(a.shape[-2] - 1, 1), (shares * kept)[..., : s.shape[-1]]]


def rebuild(place: Place, o: MatrixOptions, u: Array, s: Array, vh: Array) -> list[Array]:
    """The value is the library's, whose products never fall back on TF32."""
    (value,) = place.apply(matrix.REBUILD, o, *map(place.detach, (u, s, vh)))
    product = (u[..., : s.shape[-1]] * row(in_band(place, o, s)[0])) @ vh[..., : s.shape[-1], :]
    return [value + (product - place.detach(product))]


# ---- The randomized method, step by step as in solver/randomized/randomized.c ----


def _is_noise(place: Place, s: Array) -> Array:
    return s <= 8 * EPSILON[place.type_name(s)] * s[..., :1]


def _basis(place: Place, y: Array) -> Array:
    """Only the span matters, so constants first make y orthonormal. Then QR is smooth, at any rank."""
    u, s, vh = place.apply(matrix.SVD, MatrixOptions(), place.detach(y))
    moving = (y - place.detach(y)) @ over(place, adjoint(vh), row(s), row(_is_noise(place, s)))
    return place.apply(matrix.QR, MatrixOptions(), u + moving)[0]


def lowrank(place: Place, o: MatrixOptions, a: Array) -> list[Array]:
    is_wide = a.shape[-2] < a.shape[-1]
    tall = a.mT if is_wide else a
    n = tall.shape[-1]
    q = _basis(place, tall @ sketch(place, o.seed, n, min(o.number + o.oversampling, n), place.type_name(a)))
    for _ in range(o.iterations):
        b = adjoint(q) @ tall
        w, s, _ = place.apply(matrix.SVD, MatrixOptions(), b)
        least, s = row(s[..., -1:]), place.detach(s)
        scaled = over(place, place.detach(w), row(s), row(_is_noise(place, s)))
        q = _basis(place, tall @ (adjoint(b) @ scaled) - q @ (scaled * least * least / 2))
    b = adjoint(q) @ tall
    w, s, vh = place.apply(matrix.SVD, MatrixOptions(), b)
    if o.number:  # The basis holds still where it is noise, which is right only to first order.
        has_noise = _is_noise(place, place.detach(s))[..., -1:]
        w, values, vh = [with_kink(place, x, b[..., 0, :1].real, has_noise, 2) for x in (w, row(s), vh)]
        s = values[..., 0, :]
    u, s, vh = q @ w[..., : o.number], s[..., : o.number], vh[..., : o.number, :]
    if not is_wide or not o.number:
        return [vh.mT, s, u.mT] if is_wide else [u, s, vh]
    pivot = (u * pivots(place, place.detach(u))).sum(-2)
    phase = pivot / abs(pivot)
    return [vh.mT * row(phase), s, (u / row(phase)).mT]
