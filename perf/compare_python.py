"""Times resla.svd beside torch.linalg.svd and cupy.linalg.svd, and prints a Markdown table.

Each call gives the thin factors of single-precision Gaussian matrices that are on the GPU. A time is the
median of warm calls, each from Python to the end of a synchronisation, allocation included.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cupy
import torch

import resla

SECONDS_A_CELL, FEWEST_RUNS = 0.3, 3


class Case(NamedTuple):
    batch: int
    m: int
    n: int
    peer_batch: int  # smaller where the peers solve one matrix at a time, so that their time scales


CASES = [
    Case(1_000_000, 3, 3, 1_000_000),
    Case(10_000, 32, 32, 10_000),
    Case(500, 128, 128, 20),
    Case(1, 40_000, 232, 1),
    Case(1, 1024, 1024, 1),
]


def milliseconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < FEWEST_RUNS or sum(times) < SECONDS_A_CELL:
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def worst_error(*arrays: Any) -> float:
    """Of the relative residual and the entries of U'U - I and V'V - I, over the batch."""
    a, u, s, vh = (torch.from_dlpack(x).double() for x in arrays)
    residual = torch.linalg.matrix_norm((u * s[..., None, :]) @ vh - a) / torch.linalg.matrix_norm(a)
    identity = torch.eye(s.shape[-1], device=a.device)
    errors = residual, u.mT @ u - identity, vh @ vh.mT - identity
    return float(torch.stack([error.abs().max() for error in errors]).max())


def measure(svd: Callable[..., Any], a: Any, scale: float) -> tuple[str, str]:
    error = worst_error(a, *svd(a, full_matrices=False))
    elapsed = scale * milliseconds(lambda: svd(a, full_matrices=False))
    digits = f"{elapsed:.0f}" if elapsed >= 100 else f"{elapsed:#.3g}"
    return f"{digits} ms" + (" †" if scale != 1 else ""), f"{error:.1e}"


def row(case: Case) -> str:
    a = torch.randn(case.batch, case.m, case.n, device="cuda")
    part, scale = a[: case.peer_batch].squeeze(0), case.batch / case.peer_batch
    times, errors = zip(
        measure(resla.svd, a.squeeze(0), 1),
        measure(torch.linalg.svd, part, scale),
        measure(cupy.linalg.svd, cupy.from_dlpack(part), scale),
        strict=True,
    )
    resla.synchronize()
    name = (f"{case.batch} of " if case.batch > 1 else "") + f"{case.m} × {case.n}"
    return f"| {name} | {' | '.join(times + errors)} |"


def main() -> None:
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}\n")
    print("| Matrices | Resla | PyTorch | CuPy | Resla's error | PyTorch's | CuPy's |\n|---|" + "--:|" * 6)
    for case in CASES:
        print(row(case), flush=True)
    print("\nThe error is the worst of the relative residual and the entries of UᵀU − I and VᵀV − I.")
    for case in CASES:
        if case.peer_batch != case.batch:
            print(f"† Scaled from {case.peer_batch} of the {case.batch} matrices.")


if __name__ == "__main__":
    main()
