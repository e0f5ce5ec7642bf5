"""What is made from an SVD's factors: polar factors, rotations, filtered matrices and principal components."""

from typing import Literal, NamedTuple, overload

from numpy.linalg import LinAlgError

from resla._dtypes import REAL, common_type
from resla._matrices import Matrices, as_number, as_real
from resla._matrix_operations import (
    FILTER,
    FILTER_EACH,
    PCA,
    POLAR,
    RANK_WORD,
    REBUILD,
    ROTATION,
    MatrixOptions,
)
from resla._place import Array
from resla._places import with_shortcuts
from resla._thresholds import Threshold, no_arrays, read_thresholds

Side = Literal["right", "left"]


class PolarResult(NamedTuple):
    u: Array
    p: Array


class FilterResult(NamedTuple):
    filtered: Array
    S: Array  #: (..., k), all the input's values
    rank: Array  #: (...), the components that are kept
    noise: Array  #: (...), the standard deviation of an entry's noise, by the Marchenko-Pastur rule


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


def _filter_in_place(job: Matrices, a: Array, options: MatrixOptions, arrays: list[Array]) -> list[Array]:
    place = job.place
    if not place.is_plain(a, *arrays):
        raise TypeError("in_place needs arrays that can change, and that nothing differentiates or traces")
    if job.a is not a:
        raise TypeError("in_place needs an aligned array of float32, float64, complex64 or complex128")
    if 0 not in a.shape and any(
        n > 1 and step <= 0 for n, step in zip(a.shape, place.strides(a), strict=True)
    ):
        raise ValueError("in_place needs an array whose strides are positive")
    place.overwrite(a)
    _, *rest = FILTER_EACH.outputs(options, job.dtype, a.shape)
    outputs = [a, *[output and place.empty(*output) for output in rest]]
    FILTER_EACH.run(place, options, [a, *arrays, *outputs])
    return FILTER_EACH.results(place, outputs)


@with_shortcuts
def svd_filter(
    a: Array,
    first: Threshold = 0,
    count: Threshold = None,
    shrink: Threshold = 0.0,
    *,
    atol: Threshold = None,
    rtol: Threshold = None,
    max_discarded: Threshold = None,
    marchenko_pastur: bool = False,
    full_output: bool = False,
    in_place: bool = False,
    method: str | None = None,
) -> Array:
    """Each matrix from `count` of its components, starting at `first`, with values of max(s - shrink, 0).

    The other rules drop components as in svd_truncated, and as there any number may be an array with an entry for
    each matrix. `full_output` gives a FilterResult. With `in_place`, the result is `a` itself.
    """
    job = Matrices(a)
    given = {
        "first": first,
        "count": count,
        "atol": atol,
        "rtol": rtol,
        "max_discarded": max_discarded,
        "shrink": shrink,
    }
    options = MatrixOptions(method, marchenko_pastur=bool(marchenko_pastur), full=bool(full_output))
    options, arrays = read_thresholds(job, options, given)
    has_cutoff = atol is not None or rtol is not None or max_discarded is not None
    if not (arrays or has_cutoff or marchenko_pastur or full_output or in_place):
        return job.apply(FILTER, options)[0]
    arrays = arrays or no_arrays(job)
    results = (
        _filter_in_place(job, a, options, arrays) if in_place else job.apply(FILTER_EACH, options, *arrays)
    )
    if not full_output:
        return results[0]
    filtered, s, noise, info = results
    return FilterResult(filtered, s, info[..., RANK_WORD], noise[..., 0])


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
    band = MatrixOptions(first=first, number=as_number("count", count), shrink=as_real("shrink", shrink))
    return job.apply(REBUILD, band, s, vh)[0]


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
