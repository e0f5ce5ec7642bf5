"""The manual's Python samples run as they are written."""

import re
import runpy
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import resla
from libraries import Library, Torch, TorchCuda
from samples import assert_close, random

DOCS = Path(__file__).resolve().parents[2] / "docs"


def run_sample(page: str, **assumed: Any) -> dict[str, Any]:
    """The names that the page's one sample leaves."""
    (code,) = re.findall(
        r"^```python\n(.*?)^```$", (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        print(code, file=file, flush=True)
        return runpy.run_path(file.name, assumed)


@pytest.mark.gpu
def test_first_svd() -> None:
    lib = TorchCuda()
    a, u, s, vh = map(run_sample("python.md").get, ["a", "u", "s", "vh"])
    assert_close(lib.get(u * s[:, None] @ vh), lib.get(a))


def test_compiled_loss(torch_cpu: Torch) -> None:
    loss = run_sample("pytorch.md")["kabsch_loss"]
    x = random((3, 20, 3))
    turn = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    assert_close(torch_cpu.get(loss(torch_cpu.put(x), torch_cpu.put(2 * x @ turn))), np.mean(x**2))


def test_counted_transfers(device_lib: Library) -> None:
    counts = run_sample("profiling.md", resla=resla, a=device_lib.put(random((40, 30))))["transfers"].counts
    assert counts.htod == counts.dtoh == 0
