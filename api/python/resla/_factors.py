"""What is made from an SVD's factors: polar factors, rotations, filtered matrices and principal components."""

from typing import Literal, NamedTuple, overload

from numpy.linalg import LinAlgError

from resla._dtypes import REAL, common_type
from resla._matrices import Matrices, as_number, as_real
from resla._matrix_operations import FILTER, PCA, POLAR, REBUILD, ROTATION, MatrixOptions
from resla._place import Array
from resla._places import with_shortcuts

Side = Literal["right", "left"]


class PolarResult(NamedTuple):
    u: Array
    p: Array


class PCAResult(NamedTuple):
    """For m samples of n features, and p components."""

    mean: Array  #: (..., n)
    components: Array  #: (..., p, n), orthonormal rows
    scores: Array  #: (..., m, p), the centred samples in that basis
    variance: Array  #: (..., p), of the scores, over m - 1
    share: Array  #: (..., p), of the whole variance


@overload
def polar(
    a: Array, side: Side = ..., *, compute_p: Literal[True] = ..., method: str | None = ...
) -> PolarResult: ...
@overload
def polar(a: Array, side: Side = ..., *, compute_p: bool = ..., method: str | None = ...) -> Array: ...
@with_shortcuts
def polar(a: Array, side: Side = "right", *, compute_p: bool = True, method: str | None = None) -> Array:
    """a = u @ p, or p @ u on the left, for each matrix, as scipy.linalg.polar. Without `compute_p`, just u."""
    if side not in ("right", "left"):
        raise ValueError(f"side is {side!r}; it must be 'right' or 'left'")
    job, options = Matrices(a), MatrixOptions(method, full=bool(compute_p))
    if not compute_p:
        return job.apply(POLAR, options)[0]
    if side == "right":
        return PolarResult(*job.apply(POLAR, options))
    return PolarResult(*[x.swapaxes(-1, -2) for x in job.place.apply(POLAR, options, job.a.swapaxes(-1, -2))])


@with_shortcuts
def nearest_rotation(a: Array, *, method: str | None = None) -> Array:
    """The nearest orthogonal or unitary matrix of determinant +1 to each square matrix."""
    job = Matrices(a)
    job.require_square()
    return job.apply(ROTATION, MatrixOptions(method))[0]


def _band(first: int, count: int | None, shrink: float, method: str | None = None) -> MatrixOptions:
    return MatrixOptions(
        method, first=first, number=as_number("count", count), shrink=as_real("shrink", shrink)
    )


@with_shortcuts
def svd_filter(
    a: Array, first: int = 0, count: int | None = None, shrink: float = 0.0, *, method: str | None = None
) -> Array:
    """Each matrix from `count` of its components, starting at `first`, with values of max(s - shrink, 0)."""
    return Matrices(a).apply(FILTER, _band(first, count, shrink, method))[0]


def svd_rebuild(
    u: Array, s: Array, vh: Array, first: int = 0, count: int | None = None, shrink: float = 0.0
) -> Array:
    """As svd_filter, from factors that svd has given."""
    job = Matrices(u, s, vh)
    s, vh = job.others
    if s.ndim < 1 or vh.ndim < 2:
        raise LinAlgError("s must be at least one-dimensional, and vh at least two-dimensional")
    if common_type(job.place.type_name(s)) not in ("float32", "float64"):
        raise TypeError("s must be real")
    s, vh = job.broadcast((job.place.convert(s, REAL[job.dtype]), 1), (job.place.convert(vh, job.dtype), 2))
    return job.apply(REBUILD, _band(first, count, shrink), s, vh)[0]


def is_share(n_components: object) -> bool:
    return not hasattr(n_components, "__index__") or "float" in str(getattr(n_components, "dtype", ""))


def _enough_components(job: Matrices, wanted: float, method: str | None) -> PCAResult:
    if not 0 < wanted < 1:
        raise ValueError(f"n_components is {wanted}; as a share of the variance it must be between 0 and 1")
    mean, components, scores, variance, share = job.apply(
        PCA, MatrixOptions(method, max_discarded=1 - wanted)
    )
    with job.place.selected():
        components = components * (share != 0)[..., None]
    p = int((share != 0).sum(-1).max()) if job.is_readable and 0 not in share.shape else job.k
    return PCAResult(
        mean[..., 0, :], components[..., :p, :], scores[..., :p], variance[..., :p], share[..., :p]
    )


def pca(a: Array, n_components: float | None = None, *, method: str | None = None) -> PCAResult:
    """The leading principal components of each matrix, whose rows are samples. By default, all of them.

    A number between 0 and 1 asks for the fewest that have that share of the variance, and the rest are zeros. On
    the host, those that no matrix needs are left out.
    """
    job = Matrices(a)
    if n_components is not None and is_share(n_components):
        return _enough_components(job, as_real("n_components", n_components), method)
    number = as_number("n_components", n_components, job.k)  # type: ignore[arg-type]
    mean, *rest = job.apply(PCA, MatrixOptions(method, number=number))
    return PCAResult(mean[..., 0, :], *rest)
