"""An SVD's leading triplets: exactly and by rules, or quickly and approximately."""

from typing import NamedTuple

from resla._linalg import SVDResult
from resla._matrices import Matrices, as_number
from resla._matrix_operations import LOWRANK, TRUNCATED, TRUNCATED_EACH, MatrixOptions
from resla._place import Array
from resla._places import with_shortcuts
from resla._thresholds import Threshold, no_arrays, read_thresholds


class TruncatedResult(NamedTuple):
    """For p = min(m, n, first + max_rank)."""

    U: Array  #: (..., m, p)
    S: Array  #: (..., p), with zeros for the values that are dropped
    Vh: Array  #: (..., p, n)
    rank: Array  #: (...), the triplets that are kept
    discarded: Array  #: (...), the share of the sum of all squared values that the others have


class DenoisedResult(NamedTuple):
    """A TruncatedResult, and what the Marchenko-Pastur rule has found."""

    U: Array
    S: Array
    Vh: Array
    rank: Array
    discarded: Array
    noise: Array  #: (...), the standard deviation of an entry's noise


def svd_truncated(
    a: Array,
    max_rank: Threshold = None,
    *,
    atol: Threshold = None,
    rtol: Threshold = None,
    max_discarded: Threshold = None,
    first: Threshold = 0,
    shrink: Threshold = 0.0,
    marchenko_pastur: bool = False,
    method: str | None = None,
) -> Array:
    """The exact leading triplets of each matrix, as few as any of the rules leaves, as a TruncatedResult.

    Values at or below `atol`, or `rtol` times the largest, are dropped. So are the smallest, while the share
    that is discarded stays at or below `max_discarded`; and those before `first`, from which `max_rank` counts. The
    rest lose `shrink`. `marchenko_pastur` drops the values that look like white noise, and gives a DenoisedResult.

    Each number may be an array in a's place that broadcasts to its batch. A negative entry turns that rule off, and
    NaN fails the matrix. If `first` or `max_rank` is an array, all min(m, n) triplets are returned.
    """
    job = Matrices(a)
    given = {
        "first": first,
        "max_rank": max_rank,
        "atol": atol,
        "rtol": rtol,
        "max_discarded": max_discarded,
        "shrink": shrink,
    }
    options, arrays = read_thresholds(
        job, MatrixOptions(method, marchenko_pastur=bool(marchenko_pastur)), given
    )
    if not (arrays or options.first or options.shrink or marchenko_pastur):
        return TruncatedResult(*job.apply(TRUNCATED, options._replace(number=min(options.number, job.k))))
    u, s, vh, rank, discarded, *noise = job.apply(TRUNCATED_EACH, options, *(arrays or no_arrays(job)))
    if not marchenko_pastur:
        return TruncatedResult(u, s, vh, rank, discarded)
    return DenoisedResult(u, s, vh, rank, discarded, noise[0][..., 0])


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
