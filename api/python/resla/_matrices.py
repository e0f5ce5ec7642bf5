"""What every call on batches of matrices does: checking its input, allocating, and calling the library."""

from typing import NamedTuple

from numpy import broadcast_shapes
from numpy.linalg import LinAlgError

from resla._contexts import context_for
from resla._dtypes import REAL, common_type
from resla._places import Array, Shape, locate

DEFAULT_CUTOFF = -1.0


class EighOptions(NamedTuple):
    """eigh_options, and eigh_power's exponent."""

    flags: int = 0
    exponent: float = 0.0
    shift: float = 0.0
    relative_shift: float = 0.0
    absolute_cutoff: float = DEFAULT_CUTOFF
    relative_cutoff: float = DEFAULT_CUTOFF


EIGH_UPPER, EIGH_LARGEST = 1, 4
_EIGH_DEFAULTS = EighOptions()


def as_cutoff(given: float | None) -> float:
    return DEFAULT_CUTOFF if given is None else max(given, 0.0)


class Matrices:
    """The batch `a` of m x n matrices, in the type that it has in common with the other inputs."""

    def __init__(self, *operands: Array) -> None:
        self.place, arrays = locate(*operands)
        if arrays[0].ndim < 2:
            raise LinAlgError(
                f"{arrays[0].ndim}-dimensional array given; it must be at least two-dimensional"
            )
        self.dtype = common_type(*[x.dtype for x in arrays])
        self.a = self.place.convert(arrays[0], self.dtype)
        self.others = arrays[1:]
        self.batch: Shape = tuple(self.a.shape[:-2])
        self.m: int = self.a.shape[-2]
        self.n: int = self.a.shape[-1]
        self.k = min(self.m, self.n)

    def require_square(self) -> None:
        if self.m != self.n:
            raise LinAlgError(f"the matrices are {self.m} x {self.n}; they must be square")

    def broadcast(self, *inputs: tuple[Array, int]) -> list[Array]:
        """Gives `a` and these inputs one batch. Each comes with the number of its axes that are no batch."""
        inputs = ((self.a, 2), *inputs)
        self.batch = broadcast_shapes(*[tuple(x.shape[:-own]) for x, own in inputs])
        spread = self.place.library.broadcast_to
        self.a, *rest = [spread(x, self.batch + tuple(x.shape[-own:])) for x, own in inputs]
        return rest

    def new(self, *shape: int) -> Array:
        return self.place.empty(self.batch + shape, self.dtype)

    def new_real(self, *shape: int) -> Array:
        return self.place.empty(self.batch + shape, REAL[self.dtype])

    def solve(
        self,
        routine: str,
        *operands: Array | None,
        cutoff: float = DEFAULT_CUTOFF,
        first: int = 0,
        count: int = 0,
        shrink: float = 0.0,
        eigh: EighOptions = _EIGH_DEFAULTS,
    ) -> None:
        """The operands are those of the C function. Each has the batch axes, then a matrix or a column."""
        place = self.place
        capsules = tuple([None if x is None else place.export(x) for x in operands])
        context_for(place).solve(place.stream(), routine, capsules, cutoff, first, count, shrink, eigh)
