"""What every function on batches of matrices does first: checking its input, and giving it one type and batch."""

import operator

from numpy.linalg import LinAlgError

from resla._dtypes import common_type
from resla._matrix_operations import ALL, OFF, MatrixOptions
from resla._operation import Operation
from resla._place import HOST, Array, Shape
from resla._places import locate
from resla._shapes import broadcast


def as_real(name: str, given: float) -> float:
    if getattr(given, "requires_grad", False):
        raise TypeError(f"{name} requires a gradient, but only arrays get one; pass its item()")
    if any(length != 1 for length in getattr(given, "shape", ())):
        raise TypeError(f"{name} is an array; it must be one number for the whole batch")
    return float(given)


def as_cutoff(given: float | None) -> float:
    return OFF if given is None else max(as_real("a cut-off", given), 0.0)


def as_number(name: str, given: int | None, most: int | None = None) -> int:
    """Of triplets or values."""
    if given is None:
        return ALL
    if not hasattr(given, "__index__"):
        raise TypeError(f"{name} is {given!r}; it must be a whole number")
    if given < 0 or (most is not None and given > most):
        raise ValueError(
            f"{name} is {given}; it must be " + ("zero or more" if most is None else f"from 0 to {most}")
        )
    return operator.index(given) if isinstance(given, bool) or hasattr(given, "dtype") else given


class Matrices:
    """The batch `a` of m x n matrices, in the type that it has in common with the other inputs."""

    def __init__(self, first: Array, *others: Array) -> None:
        place, (a, *rest) = locate(first, *others)
        shape = a.shape
        if len(shape) < 2:
            raise LinAlgError(f"{len(shape)}-dimensional array given; it must be at least two-dimensional")
        self.place, self.others = place, rest
        self.a = place.convert(a, common_type(place.type_name(a), *map(place.type_name, rest)))
        self.dtype = place.type_name(self.a)  # JAX may have no double precision.
        self.m: int = shape[-2]
        self.n: int = shape[-1]

    @property
    def k(self) -> int:
        return min(self.m, self.n)

    @property
    def batch(self) -> Shape:
        return tuple(self.a.shape[:-2])

    @property
    def is_readable(self) -> bool:
        """Whether a result's shape may depend on its values, since reading them costs nothing."""
        return self.place.device == HOST and self.place.is_concrete(self.a)

    def require_square(self) -> None:
        if self.m != self.n:
            raise LinAlgError(f"the matrices are {self.m} x {self.n}; they must be square")

    def broadcast(self, *inputs: tuple[Array, int]) -> list[Array]:
        """Gives `a` and these inputs one batch. Each comes with the number of its axes that are no batch."""
        batch = self.batch
        for x, own in inputs:
            batch = broadcast(batch, tuple(x.shape[:-own]))
        spread = self.place.library.broadcast_to
        self.a = spread(self.a, (*batch, self.m, self.n))
        return [spread(x, batch + tuple(x.shape[-own:])) for x, own in inputs]

    def apply(self, operation: Operation, options: MatrixOptions, *others: Array) -> list[Array]:
        return self.place.apply(operation, options, self.a, *others)
