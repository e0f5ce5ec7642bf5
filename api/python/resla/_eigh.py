"""Hermitian eigenvalues, and the powers that are made from them."""

from typing import Literal, NamedTuple

from resla._matrices import Matrices, as_cutoff, as_number, as_real
from resla._matrix_operations import EIGH, POWER, MatrixOptions
from resla._place import Array
from resla._places import with_shortcuts

Triangle = Literal["L", "U", "l", "u"]


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _square(a: Array, triangle: str) -> tuple[Matrices, bool]:
    """With whether its upper triangle is the one to read."""
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO is {triangle!r}; it must be 'L' or 'U'")
    job = Matrices(a)
    job.require_square()
    return job, triangle in ("U", "u")


def _solve(
    a: Array, triangle: str, smallest: int | None, largest: int | None, vectors: bool, method: str | None
) -> list[Array]:
    job, upper = _square(a, triangle)
    if smallest is not None and largest is not None:
        raise ValueError("smallest and largest cannot both be set")
    number = (
        as_number("smallest", smallest, job.n) if largest is None else as_number("largest", largest, job.n)
    )
    return job.apply(
        EIGH, MatrixOptions(method, upper=upper, largest=largest is not None, number=number, vectors=vectors)
    )


@with_shortcuts
def eigh(
    a: Array,
    UPLO: Triangle = "L",
    *,
    smallest: int | None = None,
    largest: int | None = None,
    method: str | None = None,
) -> EighResult:
    """The ascending eigenvalues of each Hermitian matrix and its vectors, as numpy.linalg.eigh.

    `smallest` or `largest` gives only so many, which ascend either way.
    """
    return EighResult(*_solve(a, UPLO, smallest, largest, True, method))


@with_shortcuts
def eigvalsh(
    a: Array,
    UPLO: Triangle = "L",
    *,
    smallest: int | None = None,
    largest: int | None = None,
    method: str | None = None,
) -> Array:
    """As eigh, without the vectors."""
    return _solve(a, UPLO, smallest, largest, False, method)[0]


@with_shortcuts
def eigh_power(
    a: Array,
    exponent: float,
    UPLO: Triangle = "L",
    *,
    shift: float = 0.0,
    relative_shift: float = 0.0,
    atol: float | None = None,
    rtol: float | None = None,
    method: str | None = None,
) -> Array:
    """(a + shift * I) ** exponent for each positive semi-definite matrix.

    `relative_shift` adds that share of the largest eigenvalue too. Shifted values at or below `atol`, or `rtol`
    times the largest, add nothing. With none of the four, that goes for what rounding may have made.
    """
    job, upper = _square(a, UPLO)
    options = MatrixOptions(
        method,
        upper=upper,
        exponent=as_real("exponent", exponent),
        shift=as_real("shift", shift),
        relative_shift=as_real("relative_shift", relative_shift),
        atol=as_cutoff(atol),
        rtol=as_cutoff(rtol),
    )
    return job.apply(POWER, options)[0]
