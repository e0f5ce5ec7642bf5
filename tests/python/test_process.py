"""Threads, forks, imports and the examples."""

import multiprocessing
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import resla
from libraries import Library, run_python
from resla import _contexts
from resla._places import NumPyPlace
from samples import assert_close, random

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_threads(lib: Library) -> None:
    inputs = [random((20, 10 + i, 8), seed=i) for i in range(12)]
    with ThreadPoolExecutor(3) as pool:
        for a, s in zip(inputs, pool.map(lambda a: lib.call(resla.svdvals, a), inputs), strict=True):
            assert_close(s, np.linalg.svdvals(a))


class FailedContext:
    def synchronize(self, stream: int) -> None:
        raise resla.LinAlgError("matrix 3")


@pytest.mark.parametrize("in_thread", [True, False])
def test_a_failure_outlives_its_context(monkeypatch: pytest.MonkeyPatch, in_thread: bool) -> None:
    made: weakref.WeakSet[FailedContext] = weakref.WeakSet()

    def create(device: int) -> FailedContext:
        made.add(context := FailedContext())
        return context

    resla.release()
    monkeypatch.setattr(_contexts, "_create", create)
    card = NumPyPlace()
    card.device = 0
    if in_thread:
        worker = threading.Thread(target=_contexts.context_for, args=[card])
        worker.start()
        worker.join()
    else:
        _contexts.context_for(card)
        resla.release()
    assert not made
    with pytest.raises(resla.LinAlgError, match="matrix 3"):
        resla.synchronize()


@pytest.mark.parametrize("name", ["HOST", "Auto", "gpu", "CUDA"])
def test_a_back_end_in_any_letter_case(monkeypatch: pytest.MonkeyPatch, name: str) -> None:
    monkeypatch.setenv("RESLA_BACKEND", name)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    program = "import resla\ntry: print(resla.describe())\nexcept RuntimeError as error: print(error)"
    wanted = {"HOST": "the host, as asked", "Auto": "the host ("}.get(name, "no usable GPU")
    assert run_python("-c", program).startswith(wanted)


def test_other_threads_run_during_a_call(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RESLA_BACKEND", "host")
    worker = threading.Thread(target=resla.svdvals, args=[random((900, 900))])
    times = [time.perf_counter()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        times.append(time.perf_counter())
    assert np.diff(times).max() < (times[-1] - times[0]) / 2


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_gets_its_own_context(monkeypatch: pytest.MonkeyPatch) -> None:
    a = random((6, 4))
    expected = resla.svdvals(a)
    monkeypatch.setenv("RESLA_BACKEND", "auto")  # CUDA does not survive a fork
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_close(pool.apply_async(resla.svdvals, [a]).get(60), expected)


def test_nothing_is_loaded_early() -> None:
    program = """
import sys, resla
assert "resla._native" not in sys.modules
resla.svd([[1, 2], [3, 4]])
print(*sys.modules)
"""
    loaded = run_python("-c", program).split()
    assert "resla._native" in loaded and not {"torch", "cupy", "scipy"} & set(loaded)


def test_counts_are_unavailable_on_the_host(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RESLA_BACKEND", "host")
    resla.release()
    with resla.count_transfers() as transfers:
        resla.svd(np.eye(3))
    resla.release()
    assert not transfers.available and "not counted" in str(transfers)
    with pytest.raises(resla.UnavailableError, match="not counted"):
        _ = transfers.counts


@pytest.mark.parametrize("name", ["align", "fits", "scree", "shampoo"])
def test_example(name: str, tmp_path: Path) -> None:
    """Each checks its own result."""
    assert run_python(EXAMPLES / f"{name}.py", folder=tmp_path)
