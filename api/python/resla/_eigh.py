"""Hermitian eigenvalues, and the powers that are made from them."""

from typing import Literal, NamedTuple

from resla._matrices import EIGH_LARGEST, EIGH_UPPER, EighOptions, Matrices, as_cutoff
from resla._places import Array

Triangle = Literal["L", "U", "l", "u"]


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _square(a: Array, triangle: str) -> tuple[Matrices, int]:
    """With the flags for its triangle."""
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO is {triangle!r}; it must be 'L' or 'U'")
    job = Matrices(a)
    job.require_square()
    return job, EIGH_UPPER if triangle.upper() == "U" else 0


def _solve(a: Array, triangle: str, smallest: int | None, largest: int | None, vectors: bool) -> EighResult:
    job, flags = _square(a, triangle)
    name, count = "smallest", job.n if smallest is None else smallest
    if largest is not None:
        if smallest is not None:
            raise ValueError("smallest and largest cannot both be set")
        name, count, flags = "largest", largest, flags | EIGH_LARGEST
    if not 0 <= count <= job.n:
        raise ValueError(f"{name} is {count}; it must be from 0 to {job.n}")
    w, v = job.new_real(count), job.new(job.n, count) if vectors else None
    job.solve("eigh", job.a, w, v, eigh=EighOptions(flags))
    return EighResult(w, v)


def eigh(
    a: Array, UPLO: Triangle = "L", *, smallest: int | None = None, largest: int | None = None
) -> EighResult:
    """The ascending eigenvalues of each Hermitian matrix and its vectors, as numpy.linalg.eigh.

    `smallest` or `largest` gives only so many, which ascend either way.
    """
    return _solve(a, UPLO, smallest, largest, vectors=True)


def eigvalsh(
    a: Array, UPLO: Triangle = "L", *, smallest: int | None = None, largest: int | None = None
) -> Array:
    """As eigh, without the vectors."""
    return _solve(a, UPLO, smallest, largest, vectors=False).eigenvalues


def eigh_power(
    a: Array,
    exponent: float,
    UPLO: Triangle = "L",
    *,
    shift: float = 0.0,
    relative_shift: float = 0.0,
    atol: float | None = None,
    rtol: float | None = None,
) -> Array:
    """(a + shift * I) ** exponent for each positive semi-definite matrix.

    `relative_shift` adds that share of the largest eigenvalue too. Shifted values at or below `atol`, or `rtol`
    times the largest, add nothing. With none of the four, that goes for what rounding may have made.
    """
    job, flags = _square(a, UPLO)
    out = job.new(job.n, job.n)
    options = EighOptions(flags, exponent, shift, relative_shift, as_cutoff(atol), as_cutoff(rtol))
    job.solve("power", job.a, out, eigh=options)
    return out
