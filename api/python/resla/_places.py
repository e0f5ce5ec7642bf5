"""Where arrays live: a library and a device. All that differs among NumPy, PyTorch and CuPy is here."""

import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy

#: An array of NumPy, PyTorch or CuPy. As an input, also what numpy.asarray takes.
Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

HOST = -1


class Place(ABC):
    library: Any
    device: int = HOST

    def __str__(self) -> str:
        return f"{self.library.__name__} on " + ("the host" if self.device == HOST else f"GPU {self.device}")

    def adopt(self, a: Array) -> Array:
        """An operand as the caller gave it, as this library's array."""
        return a

    def stream(self) -> int:
        """The handle of the library's current stream."""
        return 0

    def selected(self) -> AbstractContextManager[object]:
        """Lets the library's own operations work on this device."""
        return nullcontext()

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.selected():
            return self.library.empty(shape, dtype)

    def zeros(self, shape: Shape, dtype: str) -> Array:
        with self.selected():
            return self.library.zeros(shape, dtype)

    @abstractmethod
    def convert(self, a: Array, dtype: str) -> Array:
        """The array itself, unless its type differs or DLPack cannot describe it."""

    @abstractmethod
    def export(self, a: Array) -> object:
        """A DLPack capsule. It orders no streams, since the work goes on the current one."""


class NumPyPlace(Place):
    library = numpy

    def adopt(self, a: Array) -> Array:
        if hasattr(a, "__cuda_array_interface__"):
            raise TypeError(
                f"{type(a).__name__} is on a GPU; view it with torch.from_dlpack or cupy.from_dlpack"
            )
        return numpy.asarray(a)

    def convert(self, a: Array, dtype: str) -> Array:
        a = a.astype(dtype, copy=False)
        return a if a.flags.aligned and not any(stride % a.itemsize for stride in a.strides) else a.copy()

    def export(self, a: Array) -> object:
        return a.__dlpack__(max_version=(1, 0))  # the first version that has read-only arrays


class TorchPlace(Place):
    def __init__(self, torch: Any, a: Array) -> None:
        if not (a.is_cpu or a.is_cuda):
            raise TypeError(f"the tensor is on {a.device}, not on the CPU or a CUDA device")
        self.library = torch
        self._device = a.device
        self.device = a.device.index if a.is_cuda else HOST

    def adopt(self, a: Array) -> Array:
        if a.layout != self.library.strided:
            raise TypeError(f"the tensor's layout is {a.layout}, not torch.strided")
        self._refuse_transforms(a)
        return a

    def _refuse_transforms(self, a: Array) -> None:
        """PyTorch sees a call allocate its results, but not compute them."""
        torch, proxies = self.library, sys.modules.get("torch.fx.experimental.proxy_tensor")
        if torch.jit.is_tracing() or (proxies and proxies.get_innermost_proxy_mode()):
            raise RuntimeError(
                "resla cannot be traced by torch.jit.trace, make_fx or torch.export; call it outside the trace"
            )
        if a.requires_grad and torch.is_grad_enabled():
            raise RuntimeError("resla has no autograd; use tensor.detach() or torch.no_grad()")
        if torch.autograd.forward_ad.unpack_dual(a).tangent is not None:
            raise RuntimeError(
                "resla has no forward-mode AD, and would lose the tangent; use tensor.detach()"
            )

    def stream(self) -> int:
        return 0 if self.device == HOST else int(self.library.cuda.current_stream(self.device).cuda_stream)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.library.empty(shape, dtype=getattr(self.library, dtype), device=self._device)

    def zeros(self, shape: Shape, dtype: str) -> Array:
        return self.empty(shape, dtype).zero_()

    def convert(self, a: Array, dtype: str) -> Array:
        # A capsule would lose a pending conjugation or negation.
        return a.to(getattr(self.library, dtype)).resolve_conj().resolve_neg()

    def export(self, a: Array) -> object:
        # Unlike Tensor.__dlpack__, this takes a tensor whose device is not the current one.
        return self.library.utils.dlpack.to_dlpack(a)


class CuPyPlace(Place):
    def __init__(self, cupy: Any, a: Array) -> None:
        self.library = cupy
        self.device = a.device.id

    def stream(self) -> int:
        with self.selected():
            return int(self.library.cuda.get_current_stream().ptr)

    def selected(self) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = self.library.cuda.Device(self.device)
        return device

    def convert(self, a: Array, dtype: str) -> Array:
        with self.selected():
            return a.astype(dtype, copy=False)

    def export(self, a: Array) -> object:
        return a.__dlpack__(stream=-1)


NUMPY = NumPyPlace()


def _place_of(a: Array) -> Place:
    # Whoever holds a library's array has imported that library.
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(a, torch.Tensor):
        return TorchPlace(torch, a)
    if cupy and isinstance(a, cupy.ndarray):
        return CuPyPlace(cupy, a)
    return NUMPY


def locate(*operands: Array) -> tuple[Place, list[Array]]:
    """The one place of all the operands, and each as an array."""
    place, *others = map(_place_of, operands)
    for other in others:
        if other.library is not place.library or other.device != place.device:
            raise TypeError(f"the operands must be in one place, not {place} and {other}")
    return place, [place.adopt(a) for a in operands]
