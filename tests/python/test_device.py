"""Device arrays: silence, streams, graphs and late errors."""

import json
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import resla
from libraries import DeviceLibrary, TorchCuda, run_python
from samples import assert_close, of_rank, random

pytestmark = pytest.mark.gpu

#: Each takes a batch of square matrices and gives one array.
CALLS: dict[str, Callable[[Any], Any]] = {
    "svd": lambda a: resla.svd(a).S,
    "pinv": resla.pinv,
    "lstsq": lambda a: resla.lstsq(a[..., :2], a).x,
    "polar": lambda a: resla.polar(a).p,
    "nearest_rotation": resla.nearest_rotation,
    "svd_filter": lambda a: resla.svd_filter(a, shrink=0.6),
    "pca": lambda a: resla.pca(a).variance,
    "eigh": lambda a: resla.eigh(a).eigenvectors,
    "eigvalsh": lambda a: resla.eigvalsh(a, "U", largest=2),
    "eigh_power": lambda a: resla.eigh_power(a, -0.25, shift=20),
    "hermitian_svd": lambda a: resla.svd(a, hermitian=True).U,
    "hermitian_pinv": lambda a: resla.pinv(a, hermitian=True),
    "qr": lambda a: resla.qr(a).Q,
    "svd_truncated": lambda a: resla.svd_truncated(a, 2, rtol=0.7).discarded,
    "svd_lowrank": lambda a: resla.svd_lowrank(a, 2).S,
    "svd_list": lambda a: resla.svd_list([a[0], a[1:, :2], a[0, 1:]])[1].S,
    "pca_share": lambda a: resla.pca(a, 0.5).share,
    "fftshift": resla.fft.fftshift,
    "rfft2": resla.fft.rfft2,
    "convolve": lambda a: resla.convolve(a, a[:1, :3, :3], "same", axes=(1, 2)),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=list(CALLS))
each_size = pytest.mark.parametrize("n", [3, 100])


@each_call
@each_size
def test_calls_are_silent(device_lib: DeviceLibrary, call: Callable[[Any], Any], n: int) -> None:
    a = device_lib.put(of_rank((4, n, n), n, "float32"))
    call(a)
    with resla.count_transfers() as transfers:
        call(a)
    counts = transfers.counts
    assert (counts.htod, counts.dtoh, counts.synchronizations, counts.plans) == (0, 0, 0, 0), str(transfers)


def test_the_callers_transfers_are_counted_in_nested_blocks(device_lib: DeviceLibrary) -> None:
    a = np.ones(1000)
    with resla.count_transfers() as outer:
        on_device = device_lib.put(a)
        with resla.count_transfers() as inner:
            device_lib.get(on_device)
    assert (inner.counts.htod_bytes, inner.counts.dtoh_bytes) == (0, a.nbytes)
    assert (outer.counts.htod_bytes, outer.counts.dtoh_bytes) == (a.nbytes, a.nbytes)


def test_a_prepared_filter_is_silent_and_captured(device_lib: DeviceLibrary) -> None:
    data, taps = random((2, 3000)), random((200,))
    a, prepared = device_lib.put(data[0]), resla.Filter(device_lib.put(taps))
    prepared(a)
    with resla.count_transfers() as transfers:
        prepared(a)
    assert not any(transfers.counts), str(transfers)
    result, replay = device_lib.capture(lambda: prepared(a))
    a[...] = device_lib.put(data[1])
    replay()
    resla.synchronize()
    assert_close(device_lib.get(result), np.convolve(data[1], taps))


def test_a_limit_and_several_cards() -> None:
    a = random((6000, 20, 20))
    resla.configure(memory_limit=8 << 20, devices=[0, 0])
    try:
        assert ";" in resla.describe()
        assert_close(resla.svdvals(a), np.linalg.svdvals(a))
        assert 0 < resla.memory_usage().peak <= 8 << 20
        with pytest.raises(MemoryError, match="memory_limit"):
            resla.svdvals(TorchCuda().put(np.eye(2000)))
    finally:
        resla.configure()


def test_small_host_calls_do_not_start_cuda(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RESLA_BACKEND", "auto")
    program = """
import numpy, resla
def is_started():
    return "/dev/nvidia" in open("/proc/self/maps").read()
resla.svd(numpy.eye(3)), resla.fft.fft([1, 2]), resla.synchronize()
print(is_started())
resla.svdvals(numpy.eye(2000))
print(is_started(), resla.memory_usage().held > 0)
"""
    assert run_python("-c", program).split() == ["False", "True", "True"]


def test_host_arrays_go_up_once() -> None:
    a = random((300, 200))
    resla.svdvals(a)
    with resla.count_transfers() as transfers:
        resla.svdvals(a)
    assert transfers.counts.htod_bytes == a.nbytes


@pytest.mark.parametrize("name", ["svd", "eigh_power", "qr", "rfft2", "convolve"])
def test_work_joins_the_current_stream(device_lib: DeviceLibrary, name: str) -> None:
    a = random((4, 20, 20))
    source, ballast = device_lib.put(a), device_lib.put(np.zeros((4096, 4096)))
    expected = device_lib.get(CALLS[name](source))
    with device_lib.side_stream():
        for _ in range(2):  # The first turn allocates, which may wait.
            late = device_lib.put(np.zeros_like(a))
            device_lib.wait()
            for _ in range(10):
                ballast @ ballast
            late[...] = source
            assert_close(device_lib.get(CALLS[name](late)), expected)


@each_call
@each_size
def test_a_graph_replays_on_new_data(device_lib: DeviceLibrary, call: Callable[[Any], Any], n: int) -> None:
    data = of_rank((8, n, n), n, "float32")
    a, new = device_lib.put(data[:4]), device_lib.put(data[4:] * 2)
    expected = device_lib.get(call(new))
    result, replay = device_lib.capture(lambda: call(a))
    a[...] = new
    replay()
    resla.synchronize()
    assert_close(device_lib.get(result), expected)


def test_a_failed_matrix_is_nan_and_raises_later(device_lib: DeviceLibrary) -> None:
    a = random((3, 4, 4))
    expected = np.linalg.svdvals(a[::2])
    a[1, 0, 0] = np.inf
    with device_lib.side_stream():
        s = device_lib.get(resla.svdvals(device_lib.put(a)))
    assert np.isnan(s[1]).all()
    assert_close(s[::2], expected)
    with pytest.raises(resla.LinAlgError, match="matrix 1"):
        resla.synchronize()


def test_a_failure_is_reported_after_its_thread_has_ended(device_lib: DeviceLibrary) -> None:
    a = random((3, 4, 4))
    a[2, 0, 0] = np.nan
    worker = threading.Thread(target=resla.svdvals, args=[device_lib.put(a)])
    worker.start()
    worker.join()
    with pytest.raises(resla.LinAlgError, match="matrix 2"):
        resla.synchronize()


def test_a_library_works_though_resla_was_loaded_first(device_lib: DeviceLibrary) -> None:
    program = f"""
import resla
resla.describe()
from libraries import {type(device_lib).__name__} as Library
from samples import assert_close, random
lib = Library()
a, xp = lib.put(random((40, 40))), lib.module
assert_close(lib.get(resla.svdvals(a @ a)), lib.get(xp.linalg.svd(a @ a)[1]))
assert_close(lib.get(resla.fft.rfft(a)), lib.get(xp.fft.rfft(a)))
print("agree")
"""
    assert run_python("-c", program, folder=Path(__file__).parent).split()[-1] == "agree"


def test_a_tensor_is_not_copied() -> None:
    lib = TorchCuda()
    a, cuda = lib.put(random((2000, 100)))[::2].T, lib.module.cuda
    resla.release()
    cuda.reset_peak_memory_stats()
    before = cuda.memory_allocated()
    resla.svdvals(a)
    assert cuda.max_memory_allocated() - before - resla.memory_usage().peak < a.nbytes / 20


def test_pytorchs_profiler_sees_no_copy_or_wait() -> None:
    TorchCuda()
    output = run_python(Path(__file__).with_name("profile_with_torch.py"))
    seen = {name: "\n".join(events).lower() for name, events in json.loads(output.splitlines()[-1]).items()}
    for control in ("torch.linalg.svd", "resla.synchronize"):
        events = seen.pop(control)
        assert "memcpy dtoh" in events and "synchronize" in events, f"{control}:\n{events}"
    assert "graphlaunch" in seen["training step"]
    for name, events in seen.items():
        assert "kernel: " in events and not re.search("gpu_memcpy|cu(da)?memcpy|synchronize", events), (
            f"{name}:\n{events}"
        )
