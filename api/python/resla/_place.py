"""Where arrays live: a library and a device. A subclass has all that is particular to its library."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from resla._operation import Operation

#: An array of NumPy, PyTorch, CuPy or JAX. As an input, also what numpy.asarray takes.
Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

HOST = -1


class Place:
    library: Any
    device: int = HOST
    #: Whether its calls come from threads that keep no Python state between them.
    is_visitor = False

    def __str__(self) -> str:
        return f"{self.library.__name__} on " + ("the host" if self.device == HOST else f"GPU {self.device}")

    # ---- For the public functions, which a compiler may be tracing ----

    def adopt(self, a: Array) -> Array:
        """An operand as the caller gave it, as this library's array."""
        return a

    def type_name(self, a: Array) -> str:
        raise NotImplementedError

    def convert(self, a: Array, dtype: str) -> Array:
        """The array itself, unless its type differs or DLPack cannot describe it."""
        raise NotImplementedError

    def is_plain(self, *arrays: Array) -> bool:
        """Whether they are numbers in memory, which nothing traces or differentiates."""
        return True

    def is_concrete(self, a: Array) -> bool:
        """Whether it has values now, even if it has a gradient too."""
        return True

    def apply(self, operation: "Operation", options: Any, *arrays: Array) -> list[Array]:
        return operation.compute(self, options, arrays)

    def overwrite(self, a: Array) -> None:
        """Comes before a plain array is changed in place, and refuses one that cannot be."""

    def selected(self) -> AbstractContextManager[object]:
        """Lets the library's own operations work on this device."""
        return nullcontext()

    def arange(self, count: int, dtype: str) -> Array:
        with self.selected():
            return self.library.arange(count, dtype=dtype)

    def padded(self, a: Array, shape: Shape, before: Shape) -> Array:
        """Among zeros, so many of which come before it on each axis."""
        with self.selected():
            out = self.library.zeros(shape, a.dtype)
            out[tuple(slice(first, first + n) for first, n in zip(before, a.shape, strict=True))] = a
        return out

    def joined(self, parts: Sequence[Array]) -> Array:
        """Along the last axis."""
        with self.selected():
            return self.library.concatenate(parts, -1)

    def split(self, a: Array, lengths: list[int]) -> Sequence[Array]:
        """Views, along the last axis."""
        parts, end = [], 0
        for length in lengths:
            parts.append(a[..., end : end + length])
            end += length
        return parts

    def copy(self, a: Array) -> Array:
        with self.selected():
            return a.copy()

    # ---- For derivatives, in the libraries that have them ----

    def dispatch(self, operation: "Operation", options: Any, *arrays: Array) -> list[Array]:
        """As apply, for tangents, which may be lazy or batched in ways that only their library can see."""
        return self.apply(operation, options, *arrays)

    def exact(self) -> AbstractContextManager[object]:
        """Keeps products in their operands' precision."""
        return nullcontext()

    def detach(self, a: Array) -> Array:
        raise NotImplementedError

    def quotient(self, tangent: Array, divisor: Array) -> Array:
        """If it is transposed, a cotangent of zero stays zero even where the divisor is."""
        return tangent / divisor

    def over_triangle(self, b: Array, triangle: Array, upper: bool) -> Array:
        """b times the triangle's inverse."""
        raise NotImplementedError

    def wide(self) -> "Place":
        """Where constants can be made in 64-bit types."""
        return self

    # ---- For calls to the library ----

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.library.empty(shape, dtype)

    def lasting(self, shape: Shape, dtype: str) -> Array:
        """As empty, for an array that later calls write to."""
        return self.empty(shape, dtype)

    def export(self, a: Array) -> object:
        """A DLPack capsule. It orders no streams, since the work goes on the current one."""
        raise NotImplementedError

    def strides(self, a: Array) -> Shape:
        return tuple(a.strides)

    def stream(self) -> int:
        """The handle of the library's current stream."""
        return 0

    def is_capturing(self) -> bool:
        return False

    def lender(self) -> Callable[[int], tuple[int, object]] | None:
        """What takes workspace from the library's pool, and gives its address and its owner."""
        return None

    def make_room(self, wanted: int | None) -> None:
        """Gives the pool's idle memory back to the card, unless that has so many bytes free."""

    def as_own(self, error: Exception) -> Exception:
        """The error, also as the type that the library's users catch."""
        return error
