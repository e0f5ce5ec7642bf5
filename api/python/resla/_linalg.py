"""The SVD, least squares and QR, as in numpy.linalg."""

from enum import Enum
from typing import Literal, NamedTuple, overload

from numpy.linalg import LinAlgError

from resla._dtypes import EPSILON
from resla._matrices import Matrices, as_cutoff, as_real
from resla._matrix_operations import LSTSQ, OFF, PINV, QR, RANK_WORD, SVD, MatrixOptions
from resla._place import Array
from resla._places import with_shortcuts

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
    a: Array,
    full_matrices: bool = ...,
    compute_uv: Literal[True] = ...,
    hermitian: bool = ...,
    *,
    method: str | None = ...,
) -> SVDResult: ...
@overload
def svd(
    a: Array,
    full_matrices: bool = ...,
    compute_uv: bool = ...,
    hermitian: bool = ...,
    *,
    method: str | None = ...,
) -> Array: ...
@with_shortcuts
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    method: str | None = None,
) -> Array:
    """a = U @ diag(S) @ Vh for each matrix, as numpy.linalg.svd. `hermitian` reads the lower triangle."""
    job = Matrices(a)
    if hermitian:
        job.require_square()
    results = job.apply(
        SVD, MatrixOptions(method, bool(hermitian), vectors=bool(compute_uv), full=bool(full_matrices))
    )
    return SVDResult(*results) if compute_uv else results[0]


@with_shortcuts
def svdvals(x: Array, /, *, method: str | None = None) -> Array:
    """The singular values of each matrix, descending."""
    return Matrices(x).apply(SVD, MatrixOptions(method, vectors=False, full=True))[0]


@overload
def qr(a: Array, mode: Literal["reduced", "complete"] = ..., *, method: str | None = ...) -> QRResult: ...
@overload
def qr(a: Array, mode: Literal["r"], *, method: str | None = ...) -> Array: ...
@with_shortcuts
def qr(a: Array, mode: str = "reduced", *, method: str | None = None) -> Array:
    """a = Q @ R for each matrix, as numpy.linalg.qr. R's diagonal is real, and not negative."""
    if mode == "raw":
        raise NotImplementedError("mode 'raw' is unsupported: not every method makes Householder reflectors")
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"mode is {mode!r}; it must be 'reduced', 'complete' or 'r'")
    results = Matrices(a).apply(QR, MatrixOptions(method, vectors=mode != "r", full=mode == "complete"))
    return results[0] if mode == "r" else QRResult(*results)


def _numpy_cutoff(job: Matrices) -> float:
    return max(job.m, job.n) * EPSILON[job.dtype]


@with_shortcuts
def pinv(
    a: Array,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    rtol: float | _Unset | None = _Unset.UNSET,
    atol: float | None = None,
    ridge: float = 0.0,
    method: str | None = None,
) -> Array:
    """The pseudo-inverse of each matrix, as numpy.linalg.pinv. `hermitian` reads the lower triangle.

    Values at or below `atol`, or `rcond` or `rtol` times the largest, count as zero. The default drops only what
    rounding may have made, and rtol=None means max(m, n) * eps. With a `ridge`, each 1 / s becomes
    s / (s**2 + ridge).
    """
    job, ridge = Matrices(a), as_real("ridge", ridge)
    if hermitian:
        job.require_square()
    if rtol is not _Unset.UNSET:
        if rcond is not None:
            raise ValueError("rtol and rcond cannot both be set")
        rcond = _numpy_cutoff(job) if rtol is None else rtol
    elif rcond is None and not ridge and _numpy_cutoff(job) < _NUMPY_PINV_CUTOFF:
        rcond = _NUMPY_PINV_CUTOFF
    return job.apply(
        PINV, MatrixOptions(method, bool(hermitian), atol=as_cutoff(atol), rtol=as_cutoff(rcond), ridge=ridge)
    )[0]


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


def lstsq(
    a: Array, b: Array, rcond: float | None = None, *, ridge: float = 0.0, method: str | None = None
) -> LstsqResult:
    """The shortest x that minimises |b - a @ x|, as numpy.linalg.lstsq, with batch axes that broadcast.

    b holds vectors if its shape is (m,) or a.shape[:-1], and otherwise matrices. `residuals` is (..., r) for
    r right-hand sides, and (..., 0) if m <= n. For one matrix on the host it is also empty if rank < n.

    With a `ridge`, x minimises |b - a @ x|**2 + ridge * |x|**2, and `residuals` always has the first term.
    """
    job, ridge = Matrices(a, b), as_real("ridge", ridge)
    b, vectors = _right_hand_sides(job)
    cutoff = OFF if rcond is None else EPSILON[job.dtype] if rcond < 0 else as_cutoff(rcond)
    x, residuals, s, info = job.apply(LSTSQ, MatrixOptions(method, rtol=cutoff, ridge=ridge), b)
    rank = info[..., RANK_WORD][()]
    if not ridge and not job.batch and job.is_readable and job.place.is_concrete(b) and rank < job.n:
        residuals = residuals[:, :0]
    return LstsqResult(x[..., 0] if vectors else x, residuals[..., 0, :], rank, s)
