"""What is made from an SVD's factors: polar factors, rotations, filtered matrices and principal components."""

from typing import Literal, NamedTuple

from numpy.linalg import LinAlgError

from resla._dtypes import REAL, common_type
from resla._matrices import Matrices
from resla._places import Array

_REST = -1  # SVD_REST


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


def polar(a: Array, side: Literal["right", "left"] = "right") -> PolarResult:
    """a = u @ p, or p @ u on the left, for each matrix, as scipy.linalg.polar."""
    if side not in ("right", "left"):
        raise ValueError(f"side is {side!r}; it must be 'right' or 'left'")
    job = Matrices(a)
    order = job.n if side == "right" else job.m
    u, p = job.new(job.m, job.n), job.new(order, order)
    job.solve("polar", *[x if side == "right" else x.swapaxes(-1, -2) for x in (job.a, u, p)])
    return PolarResult(u, p)


def nearest_rotation(a: Array) -> Array:
    """The nearest orthogonal or unitary matrix of determinant +1 to each square matrix."""
    job = Matrices(a)
    job.require_square()
    r = job.new(job.n, job.n)
    job.solve("rotation", job.a, r)
    return r


def _count(count: int | None) -> int:
    if count is not None and count < 0:
        raise ValueError(f"count is {count}; it must be None, or zero or more")
    return _REST if count is None else count


def svd_filter(a: Array, first: int = 0, count: int | None = None, shrink: float = 0.0) -> Array:
    """Each matrix from `count` of its components, starting at `first`, with values of max(s - shrink, 0)."""
    job = Matrices(a)
    out = job.new(job.m, job.n)
    job.solve("filter", job.a, out, first=first, count=_count(count), shrink=shrink)
    return out


def svd_rebuild(
    u: Array, s: Array, vh: Array, first: int = 0, count: int | None = None, shrink: float = 0.0
) -> Array:
    """As svd_filter, from factors that svd has given."""
    job = Matrices(u, s, vh)
    s, vh = job.others
    if s.ndim < 1 or vh.ndim < 2:
        raise LinAlgError("s must be at least one-dimensional, and vh at least two-dimensional")
    if common_type(s.dtype) not in REAL.values():
        raise TypeError("s must be real")
    s, vh = job.broadcast((job.place.convert(s, REAL[job.dtype]), 1), (job.place.convert(vh, job.dtype), 2))
    out = job.new(job.m, vh.shape[-1])
    job.solve("rebuild", job.a, s, vh, out, first=first, count=_count(count), shrink=shrink)
    return out


def pca(a: Array, n_components: int | None = None) -> PCAResult:
    """The leading principal components of each matrix, whose rows are samples. By default, all of them."""
    job = Matrices(a)
    p = job.k if n_components is None else n_components
    if not 0 <= p <= job.k:
        raise ValueError(f"n_components is {p}; it must be from 0 to {job.k}")
    mean = job.new(1, job.n)
    rest = job.new(p, job.n), job.new(job.m, p), job.new_real(p), job.new_real(p)
    job.solve("pca", job.a, mean, *rest)
    return PCAResult(mean[..., 0, :], *rest)
