"""The place of PyTorch's tensors."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy
import torch
from torch.autograd import forward_ad

from resla._operation import Operation
from resla._place import HOST, Array, Place, Shape

_TYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
_NAMES = {value: str(value).removeprefix("torch.") for value in _TYPES.values()}
ORDINARY = (torch.Tensor, torch.nn.Parameter)


class LinAlgError(numpy.linalg.LinAlgError, torch.linalg.LinAlgError):  # type: ignore[misc]
    """A matrix in a tensor has failed."""


class OutOfMemoryError(torch.OutOfMemoryError, MemoryError):  # type: ignore[misc]
    """There is no room for what does not come from PyTorch's pool, or the limit is in the way."""


def is_transformed() -> bool:
    """Whether a compiler, a tracer, forward mode or one of torch.func's transforms is at work."""
    return bool(
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._get_tracing_state()
        or torch._C._is_torch_function_mode_enabled()
        and torch._C._dispatch_tls_is_dispatch_key_included(torch._C.DispatchKey.PreDispatch)
        or forward_ad._current_level >= 0
    )


class _Watcher(threading.local):
    calls: list[Any] | None = None


_watcher = _Watcher()


@contextmanager
def watching() -> Iterator[list[Any]]:
    """Lists each operation that this thread computes directly, with its options, inputs and outputs."""
    calls: list[Any] = []
    outer, _watcher.calls = _watcher.calls, calls
    try:
        yield calls
    finally:
        _watcher.calls = outer
        if outer is not None:
            outer += calls


class TorchPlace(Place):
    library = torch

    def __init__(self, device: Any) -> None:
        self._device = device
        self.device = device.index if device.type == "cuda" else HOST

    def adopt(self, a: Array) -> Array:
        if type(a) not in ORDINARY:
            distributed = sys.modules.get("torch.distributed.tensor")
            if distributed is not None and isinstance(a, distributed.DTensor):
                raise TypeError(
                    "a DTensor is spread over devices; pass its full_tensor(), "
                    "or its to_local() if only batch axes are sharded"
                )
        if a.is_nested:
            raise TypeError("a nested tensor has matrices of unequal shapes; pass its unbind() to svd_list")
        if a.layout != torch.strided:
            raise TypeError(
                f"the tensor's layout is {a.layout}, but resla takes dense arrays; call its to_dense()"
            )
        return a

    def type_name(self, a: Array) -> str:
        return _NAMES[a.dtype]

    def convert(self, a: Array, dtype: str) -> Array:
        return a if a.dtype == _TYPES[dtype] else a.to(_TYPES[dtype])

    def is_concrete(self, a: Array) -> bool:
        return not is_transformed() and type(a) in ORDINARY

    def is_plain(self, *arrays: Array) -> bool:
        if is_transformed():
            return False
        for a in arrays:
            if type(a) not in ORDINARY or (a.requires_grad and torch.is_grad_enabled()):
                return False
        return True

    def apply(self, operation: Operation, options: Any, *arrays: Array) -> list[Array]:
        if not self.is_plain(*arrays):
            return self.dispatch(operation, options, *arrays)
        # The dispatcher would double the time of a small call.
        outputs = operation.fill(self, options, arrays)
        if _watcher.calls is not None:
            _watcher.calls.append((operation, options, arrays, outputs))
        return operation.results(self, outputs)

    def dispatch(self, operation: Operation, options: Any, *arrays: Array) -> list[Array]:
        results = getattr(torch.ops.resla, operation.name).default(
            *arrays, *[getattr(options, name) for name in operation.parameters]
        )
        return [results] if isinstance(results, torch.Tensor) else list(results)

    def overwrite(self, a: Array) -> None:
        if a.is_conj() or a.is_neg():
            raise ValueError("a tensor with a pending conjugation or negation cannot be changed in place")
        torch.autograd.graph.increment_version(a)  # so that a graph which has saved it notices

    def arange(self, count: int, dtype: str) -> Array:
        return torch.arange(count, dtype=_TYPES[dtype], device=self._device)

    def padded(self, a: Array, shape: Shape, before: Shape) -> Array:
        ends = [(first, new - old - first) for first, new, old in zip(before, shape, a.shape, strict=True)]
        return torch.nn.functional.pad(a, [width for pair in ends[::-1] for width in pair])

    def joined(self, parts: Sequence[Array]) -> Array:
        return torch.cat(list(parts), -1)

    def split(self, a: Array, lengths: list[int]) -> Sequence[Array]:
        parts: Sequence[Array] = a.split(lengths, -1)
        return parts

    def copy(self, a: Array) -> Array:
        return a.clone()

    # ---- For derivatives ----

    def exact(self) -> AbstractContextManager[object]:
        block: AbstractContextManager[object] = torch.autocast(self._device.type, enabled=False)
        return block

    def detach(self, a: Array) -> Array:
        return a.detach()

    def over_triangle(self, b: Array, triangle: Array, upper: bool) -> Array:
        return torch.linalg.solve_triangular(triangle, b, upper=upper, left=False)

    # ---- For calls to the library ----

    def empty(self, shape: Shape, dtype: str) -> Array:
        return torch.empty(*shape, dtype=_TYPES[dtype], device=self._device)

    def lasting(self, shape: Shape, dtype: str) -> Array:
        with torch.inference_mode(False):
            return self.empty(shape, dtype)

    def export(self, a: Array) -> object:
        # A capsule would lose a pending conjugation or negation. Unlike Tensor.__dlpack__, this function takes a
        # tensor whose device is not the current one.
        return torch._C._to_dlpack(a.resolve_conj().resolve_neg() if a.is_conj() or a.is_neg() else a)

    def strides(self, a: Array) -> Shape:
        return tuple(a.stride())

    def stream(self) -> int:
        return 0 if self.device == HOST else int(torch._C._cuda_getCurrentRawStream(self.device))

    def is_capturing(self) -> bool:
        if self.device == HOST:
            return False
        with torch.cuda.device(self.device):
            return bool(torch.cuda.is_current_stream_capturing())

    def lender(self) -> Callable[[int], tuple[int, object]]:
        return self._lend

    def _lend(self, size: int) -> tuple[int, object]:
        memory = torch.empty(size, dtype=torch.uint8, device=self._device)
        return memory.data_ptr(), memory

    def make_room(self, wanted: int | None) -> None:
        if wanted is None or torch.cuda.mem_get_info(self.device)[0] < wanted:
            torch.cuda.empty_cache()

    def as_own(self, error: Exception) -> Exception:
        if isinstance(error, numpy.linalg.LinAlgError):
            return LinAlgError(*error.args)
        return error if self.device == HOST else OutOfMemoryError(*error.args)


_places: dict[Any, TorchPlace] = {}


def place_of(a: Array) -> TorchPlace:
    device = a.device
    place = None if torch.compiler.is_compiling() else _places.get(device)
    if place is not None:
        return place
    if device.type not in ("cpu", "cuda"):
        raise TypeError(f"the tensor is on {device}; move it to the CPU or a CUDA device")
    return (
        TorchPlace(device)
        if torch.compiler.is_compiling()
        else _places.setdefault(device, TorchPlace(device))
    )
