"""The array libraries under test, behind one interface."""

import gc
import importlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

import resla

GPU_REQUIRED = os.environ.get("RESLA_REQUIRE_GPU") == "1"


def missing(what: str) -> NoReturn:
    if GPU_REQUIRED:
        pytest.fail(f"RESLA_REQUIRE_GPU=1, but there is no {what}")
    pytest.skip(f"there is no {what}")


def has_gpu() -> bool:
    return not resla.describe().startswith("the host")


def run_python(*arguments: str | Path, folder: Path | None = None) -> str:
    """The output of a new interpreter, which must succeed, with the package under test."""
    environment = os.environ | {"PYTHONPATH": str(Path(resla.__file__).parents[1])}
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment, text=True)


def fill(allocate: Callable[[int], object], shortage: type[Exception]) -> None:
    """Leaves a pool holding all of the card, idle."""
    blocks = []
    for size in (1 << 32, 1 << 28, 1 << 24, 1 << 20):
        with suppress(shortage):
            while True:
                blocks.append(allocate(size))


class Library:
    """NumPy, and the base of the others."""

    name, on_device = "numpy", False

    def __init__(self) -> None:
        if not importlib.util.find_spec(self.name):
            missing(self.name)
        self.module: Any = importlib.import_module(self.name)

    def put(self, a: Any) -> Any:
        return self.module.array(a)

    def get(self, a: Any) -> Any:
        """As a NumPy array, having checked that it is this library's."""
        assert isinstance(a, np.ndarray | np.generic)
        return a

    def call(self, function: Callable[..., Any], *arrays: Any, **options: Any) -> Any:
        """The function's results for NumPy arrays that are passed as this library's, and must not change."""
        given = [self.put(a) for a in arrays]
        result = function(*given, **options)
        for before, after in zip(arrays, given, strict=True):
            np.testing.assert_array_equal(self.get(after), before)
        return [self.get(x) for x in result] if isinstance(result, tuple) else self.get(result)


class Torch(Library):
    name, device = "torch", "cpu"

    def put(self, a: Any) -> Any:
        return self.module.from_numpy(np.array(a)).to(self.device)

    def get(self, a: Any) -> Any:
        assert isinstance(a, self.module.Tensor) and a.device.type == self.device
        return a.numpy(force=True)


class TorchCuda(Torch):
    device, on_device = "cuda", True

    def __init__(self) -> None:
        super().__init__()
        if not self.module.cuda.is_available():
            missing("GPU for PyTorch")

    def wait(self) -> None:
        self.module.cuda.synchronize()

    def fill_pool(self) -> None:
        fill(
            lambda size: self.module.empty(size, dtype=self.module.uint8, device="cuda"),
            self.module.OutOfMemoryError,
        )

    @contextmanager
    def pool_limit(self, more: int) -> Iterator[type[Exception]]:
        """Lets the pool grow by so many bytes, and gives its error."""
        cuda = self.module.cuda
        gc.collect()
        cuda.empty_cache()
        cuda.set_per_process_memory_fraction((cuda.memory_reserved() + more) / cuda.mem_get_info()[1])
        try:
            yield self.module.OutOfMemoryError
        finally:
            cuda.set_per_process_memory_fraction(1.0)

    @contextmanager
    def side_stream(self) -> Iterator[None]:
        with self.module.cuda.stream(self.module.cuda.Stream()):
            yield

    def capture(self, work: Callable[[], Any]) -> tuple[Any, Callable[[], None]]:
        """The work's result, and what replays it on the current stream."""
        graph = self.module.cuda.CUDAGraph()
        with self.module.cuda.graph(graph):
            result = work()
        return result, graph.replay


class CuPy(Library):
    name, on_device = "cupy", True

    def get(self, a: Any) -> Any:
        assert isinstance(a, self.module.ndarray)
        return a.get()

    def wait(self) -> None:
        self.module.cuda.Device().synchronize()

    def fill_pool(self) -> None:
        fill(self.module.cuda.alloc, self.module.cuda.memory.OutOfMemoryError)

    @contextmanager
    def pool_limit(self, more: int) -> Iterator[type[Exception]]:
        pool = self.module.get_default_memory_pool()
        gc.collect()
        pool.free_all_blocks()
        pool.set_limit(pool.total_bytes() + more)
        try:
            yield self.module.cuda.memory.OutOfMemoryError
        finally:
            pool.set_limit(0)

    @contextmanager
    def side_stream(self) -> Iterator[None]:
        with self.module.cuda.Stream(non_blocking=True):
            yield

    def capture(self, work: Callable[[], Any]) -> tuple[Any, Callable[[], None]]:
        with self.module.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            try:
                result = work()
            finally:
                graph = stream.end_capture()
        return result, graph.launch


DeviceLibrary = TorchCuda | CuPy
