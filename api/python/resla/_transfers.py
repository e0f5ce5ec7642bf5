"""Counting what crosses the bus."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from resla._contexts import session_for
from resla._errors import UnavailableError
from resla._places import NUMPY


class Counts(NamedTuple):
    """The leading fields of resla_counts. What it takes to plan transforms is in planning_* alone."""

    htod: int
    dtoh: int
    htod_bytes: int
    dtoh_bytes: int
    synchronizations: int
    allocations: int
    plans: int
    planning_htod: int
    planning_dtoh: int
    planning_htod_bytes: int
    planning_dtoh_bytes: int
    planning_synchronizations: int
    planning_allocations: int


class Transfers:
    """What a count_transfers block found. Printing it gives a table by call, or why there is none."""

    def __init__(self) -> None:
        self._counts: Counts | None = None
        self._report = "the block has not ended"

    def __str__(self) -> str:
        return self._report

    @property
    def available(self) -> bool:
        return self._counts is not None

    @property
    def counts(self) -> Counts:
        """Raises UnavailableError if nothing could be counted."""
        if self._counts is None:
            raise UnavailableError(self._report)
        return self._counts


@contextmanager
def count_transfers(name: str = "python") -> Iterator[Transfers]:
    """Count, through CUPTI, all that this thread causes on the GPU in any library. Blocks nest.

    The block is also an NVTX range with this name.
    """
    context, found = session_for(NUMPY).opened(), Transfers()
    context.begin_region(name)
    try:
        yield found
    finally:
        try:
            fields, found._report = context.end_region()
            found._counts = Counts(*memoryview(fields).cast("q")[: len(Counts._fields)])
        except UnavailableError as reason:
            found._report = f"transfers were not counted: {reason}"
