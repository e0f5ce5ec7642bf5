"""frameworks.py torch|cupy LIBRARY: the framework, unchanged, is right under the stand-in, and its calls arrive."""

import importlib.util
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SHAPES = [(20, 12), (12, 20), (150, 70), (70, 150), (5, 9, 7), (3, 60, 40)]
SQUARES = [(20, 20), (100, 100), (300, 300), (5, 9, 9), (3, 50, 50)]
TYPES = ["float32", "float64", "complex64", "complex128"]


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def errors(np, a, values, left, right):
    """The values' error, the residual and the loss of orthogonality, in eps."""
    eps, wide = np.finfo(a.dtype).eps, a.astype("complex128")
    is_eigh = right is False
    wanted = np.linalg.eigvalsh(wide) if is_eigh else np.linalg.svd(wide, compute_uv=False)
    found = [np.abs(values - wanted).max() / np.linalg.norm(wide, axis=(-2, -1)).max()]
    if left is not None:
        k, left = values.shape[-1], left.astype("complex128")
        right = adjoint(left) if is_eigh else right.astype("complex128")
        found.append(
            np.linalg.norm(left[..., :k] * values[..., None, :] @ right[..., :k, :] - wide)
            / np.linalg.norm(wide)
        )
        found += [np.abs(adjoint(q) @ q - np.eye(q.shape[-1])).max() for q in (left, adjoint(right))]
    return np.max(found) / eps


def torch_calls():
    import torch

    def run(function, a, **options):
        results = function(torch.from_numpy(a).cuda(), **options)
        return (
            [x.resolve_conj().cpu().numpy() for x in results]
            if isinstance(results, tuple)
            else results.cpu().numpy()
        )

    drivers = [
        {},
        {"full_matrices": False},
        {"driver": "gesvd"},
        {"driver": "gesvda", "full_matrices": False},
    ]
    return (
        run,
        torch.linalg,
        [(torch.linalg.svdvals, {})] + [(torch.linalg.svd, options) for options in drivers],
    )


def cupy_calls():
    import cupy

    def run(function, a, **options):
        results = function(cupy.asarray(a), **options)
        return [x.get() for x in results] if isinstance(results, tuple) else results.get()

    jobs = [{}, {"full_matrices": False}, {"compute_uv": False}]
    return run, cupy.linalg, [(cupy.linalg.svd, options) for options in jobs]


def check(framework, log):
    import numpy as np

    run, linalg, svds = {"torch": torch_calls, "cupy": cupy_calls}[framework]()
    generator, failures, arrived = np.random.default_rng(1), 0, set()

    def random(shape, dtype):
        a = generator.standard_normal(shape)
        return (a + 1j * generator.standard_normal(shape) if "complex" in dtype else a).astype(dtype)

    def judge(function, a, given, **options):
        nonlocal failures
        is_eigh = function in (linalg.eigh, linalg.eigvalsh)
        try:
            results = run(function, given, **options)
            if not isinstance(results, list):
                results = [results, None] if is_eigh else [None, results, None]
            error = (
                errors(np, a, *results, False)
                if is_eigh
                else errors(np, a, results[1], results[0], results[2])
            )
        except RuntimeError as problem:
            print(problem)
            error = np.inf
        lines = log.readlines()
        arrived.update(line.split()[0] for line in lines)
        if not (
            error <= 50 + 20 * min(a.shape[-2:]) ** 0.5 and lines and all(x.endswith(" gpu\n") for x in lines)
        ):
            print(f"FAIL {function.__name__} {options} {a.dtype} {a.shape}: {error:.0f} eps, log {lines}")
            failures += 1

    for shape, dtype, (function, options) in itertools.product(SHAPES, TYPES, svds):
        a = random(shape, dtype)
        judge(function, a, a, **options)
    for shape, dtype in itertools.product(SQUARES, TYPES):
        a = random(shape, dtype)
        a = a + adjoint(a)
        judge(linalg.eigvalsh, a, a)
        judge(linalg.eigh, a, np.triu(a), UPLO="U")
    print("Arrived:", *sorted(arrived))
    return int(failures > 0)


def main(framework, library):
    if os.environ.get("LD_PRELOAD") == library:
        with Path(os.environ["RESLA_CUSOLVER_LOG"]).open() as log:
            return check(framework, log)
    if not importlib.util.find_spec(framework) or not shutil.which("nvidia-smi"):
        print(f"There is no {framework} or no GPU.")
        return 1 if os.environ.get("RESLA_REQUIRE_GPU") == "1" else 77
    with tempfile.NamedTemporaryFile() as log:
        settings = {"LD_PRELOAD": library, "RESLA_CUSOLVER_LOG": log.name}
        return subprocess.run(
            [sys.executable, *sys.argv], env={**os.environ, **settings}, check=False
        ).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
