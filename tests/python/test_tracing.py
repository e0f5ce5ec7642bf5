"""PyTorch's tracers and forward-mode AD cannot see the library's work, so they are refused."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import resla
from libraries import Torch, missing
from samples import assert_close, random

#: Each takes a square matrix and gives one array.
CALLS: dict[str, Callable[[Any], Any]] = {
    "svd": lambda a: resla.svd(a).S,
    "svdvals": resla.svdvals,
    "pinv": resla.pinv,
    "lstsq": lambda b: resla.lstsq(b.new_ones(4, 2), b).x,
    "polar": lambda a: resla.polar(a).u,
    "nearest_rotation": resla.nearest_rotation,
    "svd_filter": resla.svd_filter,
    "svd_rebuild": lambda vh: resla.svd_rebuild(vh.new_ones(4, 4), vh.new_ones(4), vh),
    "pca": lambda a: resla.pca(a).scores,
    "convolve": lambda a: resla.convolve(a.new_ones(4, 4), a),
    "correlate": lambda a: resla.correlate(a, a),
    **{
        f"{kind}fft{axes}": getattr(resla.fft, f"{kind}fft{axes}")
        for kind in ("", "i", "r", "ir")
        for axes in ("", "2", "n")
    },
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=list(CALLS))


@each_call
def test_jit_trace_is_refused(torch_lib: Torch, call: Callable[[Any], Any]) -> None:
    if not hasattr(torch_lib.module.jit, "trace"):
        missing("TorchScript")
    with pytest.raises(RuntimeError, match="resla cannot be traced"):
        torch_lib.module.jit.trace(lambda a: call(a), torch_lib.put(random((4, 4))), check_trace=False)


@each_call
@pytest.mark.parametrize("options", [{}, {"pre_dispatch": True}, {"tracing_mode": "fake"}], ids=str)
def test_make_fx_is_refused(torch_lib: Torch, call: Callable[[Any], Any], options: dict[str, Any]) -> None:
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    with pytest.raises(RuntimeError, match="resla cannot be traced"):
        make_fx(lambda a: call(a), **options)(torch_lib.put(random((4, 4))))


@each_call
def test_tangents_are_refused(torch_lib: Torch, call: Callable[[Any], Any]) -> None:
    torch, a = torch_lib.module, torch_lib.put(random((4, 4)))
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), torch.no_grad(), pytest.raises(RuntimeError, match="forward-mode"):
        call(forward_ad.make_dual(a, a.clone()))
    with pytest.raises(RuntimeError, match="forward-mode"):
        torch.func.jvp(call, (a,), (a.clone(),))


def test_a_tensor_without_a_tangent_is_served(torch_lib: Torch) -> None:
    a = random((4, 4))
    with torch_lib.module.autograd.forward_ad.dual_level():
        assert_close(torch_lib.call(resla.svdvals, a), np.linalg.svdvals(a))


def test_compiled_code_calls_the_library_each_time(torch_lib: Torch) -> None:
    compiled = torch_lib.module.compile(lambda a: resla.svdvals(a * 2) + 1, backend="aot_eager")
    for seed in range(2):
        a = random((4, 4), seed=seed)
        assert_close(torch_lib.call(compiled, a), 2 * np.linalg.svdvals(a) + 1)
