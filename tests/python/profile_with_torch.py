"""Prints, as JSON, the CUDA calls, kernels and copies that torch.profiler sees in each of several calls.

A program of its own, since that profiler may keep CUPTI for the rest of the process.
"""

import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

import resla

SHAPES = [(1000, 3, 3), (100, 32, 32), (4, 128, 128), (4000, 232), (512, 512)]
PAUSE = 0.01  # seconds on both sides of a span's ends, since PyTorch and CUPTI read different clocks


def trace(calls: dict[str, Callable[[], object]]) -> list[dict[str, Any]]:
    activities = [torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities) as profiler:
        torch.ones(8, device="cuda").cpu()  # The first records may be lost.
        time.sleep(PAUSE)
        for name, call in calls.items():
            with torch.profiler.record_function(name):
                time.sleep(PAUSE)
                call()
                time.sleep(PAUSE)
            time.sleep(PAUSE)
            torch.cuda.synchronize()
            time.sleep(PAUSE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(path))
        return list(json.loads(path.read_text())["traceEvents"])


def caused_by(name: str, events: list[dict[str, Any]]) -> list[str]:
    """The CUDA calls made within the named span, and what they ran on the device."""
    (span,) = [e for e in events if e.get("cat") == "user_annotation" and e["name"] == name]
    cuda = [e for e in events if e.get("cat") in ("cuda_runtime", "cuda_driver", "kernel", "gpu_memcpy")]
    calls = [e for e in cuda if e["cat"].startswith("cuda_") and 0 <= e["ts"] - span["ts"] <= span["dur"]]
    numbers = {e["args"]["correlation"] for e in calls}
    return sorted({f"{e['cat']}: {e['name'][:60]}" for e in cuda if e["args"]["correlation"] in numbers})


def training_step() -> Callable[[], None]:
    """Through a Kabsch loss, compiled and captured."""
    points, views = (
        torch.randn(20, 3, device="cuda", requires_grad=True),
        torch.randn(64, 20, 3, device="cuda"),
    )

    @torch.compile(fullgraph=True, mode="reduce-overhead")  # type: ignore[untyped-decorator]
    def loss(points: Any) -> Any:
        return (points @ resla.nearest_rotation(views.mT @ points).mT - views).square().mean()

    def step() -> None:
        (gradient,) = torch.autograd.grad(loss(points), points)
        points.data -= 0.1 * gradient

    for _ in range(3):  # It warms up, and then captures.
        step()
    return step


def main() -> None:
    inputs = [torch.randn(shape, device="cuda") for shape in SHAPES]
    calls: dict[str, Callable[[], object]] = {
        f"resla.svd {tuple(a.shape)}": partial(resla.svd, a, full_matrices=False) for a in inputs
    }
    calls["training step"] = training_step()
    calls["resla.synchronize"] = resla.synchronize
    calls["torch.linalg.svd"] = partial(torch.linalg.svd, inputs[-1], full_matrices=False)
    for call in calls.values():
        call()
    events = trace(calls)
    print(json.dumps({name: caused_by(name, events) for name in calls}))


if __name__ == "__main__":
    main()
