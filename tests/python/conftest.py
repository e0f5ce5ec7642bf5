"""Fixtures that run a test for each library and type, and the rules for a missing GPU."""

import importlib.util
import os
from collections.abc import Iterator

import pytest

import resla
from libraries import GPU_REQUIRED, CuPy, Library, Torch, TorchCuda, has_gpu, missing

SKIPPED = 77

NUMPY = pytest.param(Library, id="numpy")
TORCH_CPU = pytest.param(Torch, id="torch-cpu")
TORCH_CUDA = pytest.param(TorchCuda, id="torch-cuda", marks=pytest.mark.gpu)
CUPY = pytest.param(CuPy, id="cupy", marks=pytest.mark.gpu)


def pytest_sessionstart() -> None:
    if importlib.util.find_spec("torch"):  # before the first call, as the manual advises
        importlib.import_module("torch")
    if os.environ.get("RESLA_BACKEND") == "cuda":
        try:
            resla.describe()
        except RuntimeError as reason:
            pytest.exit(str(reason), 1 if GPU_REQUIRED else SKIPPED)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("gpu") and not has_gpu():
        missing("GPU")


@pytest.fixture(autouse=True)
def no_failure_is_left() -> Iterator[None]:
    yield
    resla.synchronize()


def library(request: pytest.FixtureRequest) -> Library:
    made: Library = request.param()
    return made


lib = pytest.fixture(library, name="lib", params=[NUMPY, TORCH_CPU, TORCH_CUDA, CUPY])
torch_lib = pytest.fixture(library, name="torch_lib", params=[TORCH_CPU, TORCH_CUDA])
torch_cpu = pytest.fixture(library, name="torch_cpu", params=[TORCH_CPU])
device_lib = pytest.fixture(library, name="device_lib", params=[TORCH_CUDA, CUPY])


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request: pytest.FixtureRequest) -> str:
    return str(request.param)
