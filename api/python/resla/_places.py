"""The places of NumPy and CuPy, and finding the place of a call's operands."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy

from resla._place import Array, Place, Shape


@cache
def _name_of(dtype: Any) -> str:
    """It leaves out the byte order. NumPy works it out slowly."""
    return str(dtype.name)


class NumPyPlace(Place):
    library = numpy

    def adopt(self, a: Array) -> Array:
        if type(a) is numpy.ndarray:
            return a
        if hasattr(a, "__cuda_array_interface__"):
            raise TypeError(
                f"{type(a).__name__} is on a GPU; view it with torch.from_dlpack or cupy.from_dlpack"
            )
        if hasattr(a, "nnz") or hasattr(a, "nse"):
            raise TypeError(
                f"{type(a).__name__} is sparse, but resla takes dense arrays; "
                "call its toarray() or todense(), or use a sparse solver such as scipy.sparse.linalg.svds"
            )
        return numpy.asarray(a)

    def type_name(self, a: Array) -> str:
        return _name_of(a.dtype)

    def convert(self, a: Array, dtype: str) -> Array:
        a = a.astype(dtype, copy=False)
        return a if a.flags.aligned and not any(stride % a.itemsize for stride in a.strides) else a.copy()

    def overwrite(self, a: Array) -> None:
        if not a.flags.writeable:
            raise ValueError("the array is read-only, so it cannot be changed in place")

    def export(self, a: Array) -> object:
        return a.__dlpack__(max_version=(1, 0))  # the first version that has read-only arrays


class CuPyPlace(Place):
    def __init__(self, cupy: Any, a: Array) -> None:
        self.library = cupy
        self.device = a.device.id

    def type_name(self, a: Array) -> str:
        return _name_of(a.dtype)

    def convert(self, a: Array, dtype: str) -> Array:
        if _name_of(a.dtype) == dtype:
            return a
        with self.selected():
            return a.astype(dtype)

    def selected(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.library.cuda.Device(self.device)
        return device

    def joined(self, parts: Sequence[Array]) -> Array:
        """CuPy's own would upload a table."""
        lengths = [part.shape[-1] for part in parts]
        with self.selected():
            out = self.library.empty((*parts[0].shape[:-1], sum(lengths)), parts[0].dtype)
            for to, part in zip(self.split(out, lengths), parts, strict=True):
                to[...] = part
        return out

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.selected():
            return self.library.empty(shape, dtype)

    def export(self, a: Array) -> object:
        return a.__dlpack__(stream=-1)

    def stream(self) -> int:
        return int(self.library.cuda.get_current_stream(self.device).ptr)

    def is_capturing(self) -> bool:
        with self.selected():
            stream = self.library.cuda.get_current_stream()
            return bool(stream.ptr and stream.is_capturing())

    def lender(self) -> Callable[[int], tuple[int, object]] | None:
        """CuPy's pool would not keep the memory for a graph."""
        return None if self.is_capturing() else self._lend

    def _lend(self, size: int) -> tuple[int, object]:
        memory = self.library.cuda.alloc(size)
        return memory.ptr, memory

    def make_room(self, wanted: int | None) -> None:
        with self.selected():
            if wanted is None or self.library.cuda.runtime.memGetInfo()[0] < wanted:
                self.library.get_default_memory_pool().free_all_blocks()


NUMPY = NumPyPlace()

_place_of_tensor: Callable[[Array], Place] | None = None
_call_on_tensor: Callable[..., Any] | None = None
_Function = TypeVar("_Function", bound=Callable[..., Any])


def join_torch() -> Callable[[Array], Place]:
    """Registers the operators. Whoever calls this has imported PyTorch."""
    global _place_of_tensor, _call_on_tensor
    from resla._torch.operators import place_of as of_tensor
    from resla._torch.shortcuts import call

    _place_of_tensor, _call_on_tensor = of_tensor, call
    return of_tensor


def with_shortcuts(function: _Function) -> _Function:
    """For a public function of one array, which comes first. See _torch/shortcuts.py."""

    def public(*arguments: Any, **keywords: Any) -> Any:
        if _call_on_tensor is None or not arguments:
            return function(*arguments, **keywords)
        return _call_on_tensor(function, arguments, keywords)

    # torch.compile limits the versions of each piece of code.
    public.__code__ = public.__code__.replace(co_name=function.__name__)
    return cast(_Function, wraps(function)(public))


def place_of(a: Array) -> Place:
    # Whoever holds a library's array has imported that library.
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(a, torch.Tensor):
        return (_place_of_tensor or join_torch())(a)
    cupy, jax = sys.modules.get("cupy"), sys.modules.get("jax")
    if cupy is not None and isinstance(a, cupy.ndarray):
        return CuPyPlace(cupy, a)
    if jax is not None and isinstance(a, jax.Array):
        from resla._jax import JAX

        return JAX
    return NUMPY


def locate(first: Array, *others: Array) -> tuple[Place, list[Array]]:
    """The one place of all the operands, and each as an array."""
    place = place_of(first)
    arrays = [place.adopt(first)]
    for a in others:
        other = place_of(a)
        arrays.append(other.adopt(a))
        if other.library is not place.library or other.device != place.device:
            raise TypeError(f"the operands must be in one place, not {place} and {other}")
    return place, arrays
