"""Threads, forks, imports and the examples."""

import multiprocessing
import re
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library, Torch, run_python
from resla import _contexts, _session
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

    def use() -> None:
        _contexts.session_for(card).opened()

    resla.release()
    monkeypatch.setattr(_session, "create_context", create)
    card = NumPyPlace()
    card.device = 99
    if in_thread:
        worker = threading.Thread(target=use)
        worker.start()
        worker.join()
    else:
        use()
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
    assert "resla._native" in loaded and not {"torch", "cupy", "jax", "scipy", "sklearn"} & set(loaded)


def test_counts_are_unavailable_on_the_host(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("RESLA_BACKEND", "host")
    resla.release()
    with resla.count_transfers() as transfers:
        resla.svd(np.eye(3))
    resla.release()
    assert not transfers.available and "not counted" in str(transfers)
    with pytest.raises(resla.UnavailableError, match="not counted"):
        _ = transfers.counts


def test_release_reaches_every_thread() -> None:
    def context() -> object:
        resla.svdvals(np.eye(2))
        return _contexts.session_for(NumPyPlace()).context

    with ThreadPoolExecutor(1) as pool:
        before = pool.submit(context).result()
        assert pool.submit(context).result() is before
        resla.release()
        assert pool.submit(context).result() is not before


def test_release_beside_calls() -> None:
    a, prepared = random((6, 4)), resla.Filter([1.0, 2])
    with ThreadPoolExecutor(2) as pool:
        turns = [pool.submit(lambda: (resla.svd_list([a], False)[0], prepared(a[0]))) for _ in range(40)]
        while not turns[-1].done():
            resla.release()
            time.sleep(0.001)
    for s, filtered in (turn.result() for turn in turns):
        assert_close(s, np.linalg.svdvals(a))
        assert_close(filtered, np.convolve(a[0], [1, 2]))


def test_the_version_is_the_librarys() -> None:
    header = (EXAMPLES.parent / "api/include/resla/types.h").read_text()
    assert resla.__version__ == ".".join(re.findall(r"#define RESLA_VERSION_[A-Z]+ (\d+)", header))


def test_progress_rises_to_one() -> None:
    shares: list[float] = []
    with resla.progress(shares.append):
        resla.svdvals(random((4000, 3, 3)))
    resla.svdvals(np.eye(3))
    assert shares == sorted(set(shares)) and (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("callback", "error"),
    [(lambda done: 1 / done, ZeroDivisionError), (lambda done: resla.svd([[1]]), RuntimeError)],
)
def test_an_exception_cancels_the_call(callback: Any, error: type[Exception]) -> None:
    with resla.progress(callback), pytest.raises(error):
        resla.svdvals(np.eye(3))
    assert_close(resla.svdvals(np.eye(3)), np.ones(3))


@pytest.mark.parametrize("settings", [{"memory_limit": -1}, {"devices": []}, {"devices": [0, -1]}], ids=str)
def test_bad_settings_are_refused(settings: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match=next(iter(settings))):
        resla.configure(**settings)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_example(path: Path, tmp_path: Path) -> None:
    """Each checks its own result."""
    if "import torch" in path.read_text():
        Torch()
    assert run_python(path, folder=tmp_path)
