"""The SVD, least squares and QR, as in numpy.linalg."""

from enum import Enum
from typing import Literal, NamedTuple, overload

import numpy
from numpy.linalg import LinAlgError

from resla._matrices import DEFAULT_CUTOFF, Matrices, as_cutoff
from resla._places import HOST, Array

# An svd_info as 32-bit words, and the low word of its rank.
_INFO_WORDS, _RANK_WORD = 6, 2
_NUMPY_PINV_CUTOFF = 1e-15


class _Unset(Enum):
    UNSET = 0


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class LstsqResult(NamedTuple):
    x: Array
    residuals: Array
    rank: Array
    s: Array


@overload
def svd(
    a: Array, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(a: Array, full_matrices: bool = ..., compute_uv: bool = ..., hermitian: bool = ...) -> Array: ...
def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Array:
    """a = U @ diag(S) @ Vh for each matrix, as numpy.linalg.svd. `hermitian` reads the lower triangle."""
    job = Matrices(a)
    if hermitian:
        job.require_square()
    routine, s = "eigh_svd" if hermitian else "svd", job.new_real(job.k)
    if not compute_uv:
        job.solve(routine, job.a, None, s, None)
        return s
    u = job.new(job.m, job.m if full_matrices else job.k)
    vh = job.new(job.n if full_matrices else job.k, job.n)
    job.solve(routine, job.a, u, s, vh)
    return SVDResult(u, s, vh)


def svdvals(x: Array, /) -> Array:
    """The singular values of each matrix, descending."""
    return svd(x, compute_uv=False)


@overload
def qr(a: Array, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: Array, mode: Literal["r"]) -> Array: ...
def qr(a: Array, mode: str = "reduced") -> Array:
    """a = Q @ R for each matrix, as numpy.linalg.qr. R's diagonal is real, and not negative."""
    if mode == "raw":
        raise NotImplementedError("mode 'raw' is unsupported: not every method makes Householder reflectors")
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"mode is {mode!r}; it must be 'reduced', 'complete' or 'r'")
    job = Matrices(a)
    inner = job.m if mode == "complete" else job.k
    q, r = None if mode == "r" else job.new(job.m, inner), job.new(inner, job.n)
    job.solve("qr", job.a, q, r)
    return r if q is None else QRResult(q, r)


def _epsilon(job: Matrices) -> float:
    return float(numpy.finfo(job.dtype).eps)


def _numpy_cutoff(job: Matrices) -> float:
    return max(job.m, job.n) * _epsilon(job)


def pinv(
    a: Array,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    rtol: float | _Unset | None = _Unset.UNSET,
) -> Array:
    """The pseudo-inverse of each matrix, as numpy.linalg.pinv. `hermitian` reads the lower triangle.

    Values at or below `rcond`, or `rtol`, times the largest count as zero. The default drops only what rounding
    may have made, and rtol=None means max(m, n) * eps.
    """
    job = Matrices(a)
    if hermitian:
        job.require_square()
    if rtol is not _Unset.UNSET:
        if rcond is not None:
            raise ValueError("rtol and rcond cannot both be set")
        rcond = _numpy_cutoff(job) if rtol is None else rtol
    elif rcond is None and _numpy_cutoff(job) < _NUMPY_PINV_CUTOFF:
        rcond = _NUMPY_PINV_CUTOFF
    x = job.new(job.n, job.m)
    job.solve("pinv_hermitian" if hermitian else "pinv", job.a, x, cutoff=as_cutoff(rcond))
    return x


def _right_hand_sides(job: Matrices) -> tuple[Array, bool]:
    """b as a batch of matrices, and whether it was one of vectors."""
    b = job.place.convert(job.others[0], job.dtype)
    if b.ndim == 0:
        raise LinAlgError("b must be at least one-dimensional")
    vectors = b.ndim == 1 or tuple(b.shape) == (*job.batch, job.m)
    if vectors and b.ndim > 1 and b.shape[-2] == job.m:
        raise LinAlgError(f"b, {tuple(b.shape)}, may hold vectors or matrices; pass b[..., None] or b[None]")
    if b.shape[-1 if vectors else -2] != job.m:
        raise LinAlgError(f"incompatible dimensions: a is {tuple(job.a.shape)} and b is {tuple(b.shape)}")
    return job.broadcast((b[..., None] if vectors else b, 2))[0], vectors


def lstsq(a: Array, b: Array, rcond: float | None = None) -> LstsqResult:
    """The shortest x that minimises |b - a @ x|, as numpy.linalg.lstsq, with batch axes that broadcast.

    b holds vectors if its shape is (m,) or a.shape[:-1], and otherwise matrices. `residuals` is (..., r) for
    r right-hand sides, and (..., 0) if m <= n. For one matrix on the host it is also empty if rank < n.
    """
    job = Matrices(a, b)
    b, vectors = _right_hand_sides(job)
    cutoff = DEFAULT_CUTOFF if rcond is None else _epsilon(job) if rcond < 0 else rcond
    tall, sides = job.m > job.n, b.shape[-1]
    x, residuals, s = job.new(job.n, sides), job.new_real(1, sides if tall else 0), job.new_real(job.k)
    info = job.place.empty((*job.batch, _INFO_WORDS), "int32")
    job.solve("lstsq", job.a, b, x, residuals if tall else None, s, info, cutoff=cutoff)
    rank = info[..., _RANK_WORD][()]
    if not job.batch and job.place.device == HOST and rank < job.n:
        residuals = residuals[:, :0]
    return LstsqResult(x[..., 0] if vectors else x, residuals[..., 0, :], rank, s)
