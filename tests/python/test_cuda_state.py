"""Where memory comes from and when it goes back, and PyTorch's green contexts. These need the card alone."""

import gc
import importlib.util
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import resla
from libraries import CuPy, DeviceLibrary, TorchCuda, missing, run_python
from samples import assert_close, random

pytestmark = pytest.mark.gpu


def in_a_thread(function: Any) -> Any:
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_a_graph_outlives_its_thread(device_lib: DeviceLibrary) -> None:
    data = random((2, 300, 300))
    a = device_lib.put(data[0])

    def capture() -> Any:
        resla.svdvals(a)
        device_lib.wait()
        return device_lib.capture(lambda: resla.svdvals(a))

    values, replay = in_a_thread(capture)
    gc.collect()
    bystanders = [device_lib.put(np.ones(1 << 18)) for _ in range(40)]
    a[...] = device_lib.put(data[1])
    replay()
    device_lib.wait()
    assert_close(device_lib.get(values), np.linalg.svdvals(data[1]))
    assert all((device_lib.get(x) == 1).all() for x in bystanders)


@pytest.mark.parametrize("threads", [False, True])
def test_a_later_call_frees_deleted_graphs(threads: bool) -> None:
    """CuPy's graphs have no pool, so their workspace is Resla's own."""
    lib = CuPy()
    small, a = lib.put(random((4, 4))), lib.module.ones((400, 20000, 20))

    def capture() -> Any:
        return lib.capture(lambda: resla.svdvals(a))

    def free_bytes() -> int:
        time.sleep(0.1)
        resla.svdvals(small)
        lib.wait()
        return int(lib.module.cuda.runtime.memGetInfo()[0])

    graphs = [in_a_thread(capture) if threads else capture() for _ in range(8)]
    beside_graphs = free_bytes()
    del graphs
    gc.collect()
    assert free_bytes() - beside_graphs > 4 << 30


def test_workspace_comes_from_the_pool_and_goes_back(device_lib: DeviceLibrary) -> None:
    a = device_lib.put(random((1000, 1000)))
    resla.release()
    resla.svdvals(a)
    held, peak = resla.memory_usage()
    assert held == 0 and peak > a.nbytes


def test_a_first_call_works_while_the_idle_pool_holds_the_card(device_lib: DeviceLibrary) -> None:
    program = f"""
import resla
from libraries import {type(device_lib).__name__} as Library
from samples import random
lib = Library()
a = lib.put(random((4096, 4096), "float32"))
lib.fill_pool()
u, s, vh = resla.svd(a)
resla.synchronize()
lib.fill_pool()
resla.fft.rfft2(a)
print(abs((lib.get(s) ** 2).sum() / (lib.get(a) ** 2).sum() - 1))
"""
    assert float(run_python("-c", program, folder=Path(__file__).parent)) < 1e-5


def test_a_shortage_raises_the_librarys_own_error(device_lib: DeviceLibrary) -> None:
    a = np.eye(4096)
    with device_lib.pool_limit(a.nbytes * 3 // 2) as error:
        given = device_lib.put(a)
        with pytest.raises(error):
            resla.svdvals(given)
    assert_close(device_lib.get(resla.svdvals(given)), np.ones(4096))


def test_release_frees_another_threads_memory() -> None:
    with ThreadPoolExecutor(1) as pool:
        pool.submit(resla.svdvals, random((1000, 1000))).result()
        assert resla.memory_usage().held > 0
        resla.release()
        assert resla.memory_usage() == (0, 0)


def test_a_green_context_stays_current_and_is_right() -> None:
    lib = TorchCuda()
    if not importlib.util.find_spec("torch.cuda.green_contexts"):
        missing("green context in this PyTorch")
    green = importlib.import_module("torch.cuda.green_contexts").GreenContext.create(16, 0)
    data = random((1024, 1024))
    a = lib.put(data)
    lib.wait()
    green.set_context()
    try:
        values = lib.get(resla.svd(a + 1).S)
    finally:
        green.pop_context()  # It checks which context is current.
    assert_close(values, np.linalg.svdvals(data + 1))
