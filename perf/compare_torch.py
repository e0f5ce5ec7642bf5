"""Times what PyTorch's users meet: svd_lowrank, the gradient of a polar factor, and the cost of a small call."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

import resla
from compare_python import milliseconds

ROWS, COLS, RANKS = 4096, 11008, (16, 256)
CALLS = 200  # at a time, which the stream's queue holds


def left_out(a: torch.Tensor, u: torch.Tensor, s: torch.Tensor, vh: torch.Tensor) -> float:
    return float((a.double() - (u * s).double() @ vh.double()).norm() / a.double().norm())


def compare_lowrank(name: str, a: torch.Tensor) -> None:
    for rank in RANKS:
        ours, theirs = partial(resla.svd_lowrank, a, rank), partial(torch.svd_lowrank, a, rank)
        u, s, v = theirs()
        errors = left_out(a, *ours()), left_out(a, u, s, v.mT)
        times = milliseconds(ours), milliseconds(theirs)
        print(
            f"| {name} | {rank} | {times[0]:.2f} | {times[1]:.2f} | {times[0] / times[1]:.2f} | {errors[0]:.6f} | {errors[1]:.6f} |"
        )


def microseconds(call: Callable[[], object]) -> float:
    """On the host, for a call that the device keeps up with."""
    times = []
    for _ in range(31):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times) / CALLS


def backward(function: Callable[[torch.Tensor], torch.Tensor], a: torch.Tensor) -> None:
    torch.autograd.grad(function(a), a, a)


def by_svd(a: torch.Tensor) -> torch.Tensor:
    u, _, vh = torch.linalg.svd(a, full_matrices=False)
    return u @ vh


def main() -> None:
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print(
        "| Matrix | Rank | Resla, ms | PyTorch, ms | Share | Resla's error | PyTorch's |\n|---|" + "--:|" * 6
    )
    normal = torch.randn(ROWS, COLS, device="cuda")
    compare_lowrank("normal", normal)
    compare_lowrank(
        "values near 1 / i", resla.qr(normal[:, :ROWS]).Q / torch.arange(1, ROWS + 1, device="cuda") @ normal
    )

    print("\n| Polar factors, forward and backward | Resla, ms | PyTorch's svd, ms |\n|---|--:|--:|")
    for shape in (100_000, 3, 3), (1000, 32, 32), (1, 1024, 1024):
        a = torch.randn(shape, device="cuda", requires_grad=True)
        calls = [
            partial(backward, function, a) for function in (partial(resla.polar, compute_p=False), by_svd)
        ]
        calls[0](), calls[1]()
        print(
            f"| {shape[0]} of {shape[1]} × {shape[2]} | {milliseconds(calls[0]):.2f} | {milliseconds(calls[1]):.2f} |"
        )

    print("\n| Call on 3 × 3 | µs |\n|---|--:|")
    small = torch.randn(3, 3, device="cuda")
    for function in (
        resla.svd,
        resla.svdvals,
        resla.eigh,
        resla.qr,
        resla.nearest_rotation,
        resla.fft.rfft,
        torch.fft.rfft,
    ):
        print(
            f"| {function.__module__.split('.')[0]}: {function.__name__} | {microseconds(partial(function, small)):.1f} |"
        )


if __name__ == "__main__":
    main()
