"""An SVD's leading triplets: exactly and by rules, or quickly and approximately."""

from typing import NamedTuple

from resla._linalg import SVDResult
from resla._matrices import Matrices, as_cutoff, as_number
from resla._matrix_operations import LOWRANK, TRUNCATED, MatrixOptions
from resla._place import Array
from resla._places import with_shortcuts


class TruncatedResult(NamedTuple):
    """For p = min(m, n, max_rank)."""

    U: Array  #: (..., m, p)
    S: Array  #: (..., p), with zeros for the values that are dropped
    Vh: Array  #: (..., p, n)
    rank: Array  #: (...), the triplets that are kept
    discarded: Array  #: (...), the share of the sum of all squared values that lies beyond them


def svd_truncated(
    a: Array,
    max_rank: int | None = None,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    max_discarded: float | None = None,
    method: str | None = None,
) -> TruncatedResult:
    """The exact leading triplets of each matrix, as few as any of the rules leaves.

    Values at or below `atol`, or `rtol` times the largest, are dropped. So are the smallest, while the share
    that is discarded stays at or below `max_discarded`.
    """
    job = Matrices(a)
    options = MatrixOptions(
        method,
        number=min(as_number("max_rank", max_rank), job.k),
        atol=as_cutoff(atol),
        rtol=as_cutoff(rtol),
        max_discarded=as_cutoff(max_discarded),
    )
    return TruncatedResult(*job.apply(TRUNCATED, options))


@with_shortcuts
def svd_lowrank(
    a: Array, rank: int, *, oversampling: int = 10, power_iterations: int = 2, seed: int = 0
) -> SVDResult:
    """Approximately the `rank` leading triplets of each matrix, by randomized subspace iteration.

    It draws `oversampling` more vectors than that. Each power iteration costs two more passes over `a`, and
    helps where the values fall slowly. The same `seed` gives the same result.
    """
    job = Matrices(a)
    if rank is None:
        raise TypeError("rank is None; it must be a whole number")
    if seed is None or not 0 <= seed < 2**63:
        raise ValueError(f"seed is {seed}; it must be from 0 to 2**63 - 1")
    options = MatrixOptions(
        number=as_number("rank", rank, job.k),
        oversampling=oversampling,
        iterations=power_iterations,
        seed=seed,
    )
    return SVDResult(*job.apply(LOWRANK, options))
