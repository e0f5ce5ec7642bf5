"""PyTorch's vmap, compiler and tracers give what a plain call does, on new data."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import resla
from calls import CALLS, Call, as_tuple, each_call, loss_of
from libraries import Torch, run_python
from samples import assert_close, random

SHAPE = (2, 5, 4)


def assert_same(lib: Torch, actual: Any, expected: Any) -> None:
    for x, y in zip(as_tuple(actual), as_tuple(expected), strict=True):
        assert_close(lib.get(x), lib.get(y))


def assert_serves(lib: Torch, traced: Call, call: Call, shape: tuple[int, ...] = SHAPE) -> None:
    """Its values, and its gradient."""
    a = lib.put(random(shape, seed=1)).requires_grad_()
    assert_same(lib, traced(a), call(a))
    found, expected = [lib.get(lib.module.autograd.grad(loss_of(f)(a), a)[0]) for f in (traced, call)]
    np.testing.assert_allclose(found, expected, atol=1e-9 * abs(expected).max())


def compiled(lib: Torch, call: Call, **options: Any) -> Any:
    lib.module.compiler.reset()
    return lib.module.compile(lambda a: call(a), fullgraph=True, **options)


@each_call
def test_vmap(torch_lib: Torch, call: Call) -> None:
    torch, a = torch_lib.module, torch_lib.put(random((2, 5, 3, 4)))
    each = [as_tuple(call(a[:, :, i])) for i in range(3)]
    assert_same(torch_lib, torch.vmap(call, 2)(a), [torch.stack(parts) for parts in zip(*each, strict=True)])


@pytest.mark.parametrize("axes", [(0, None), (None, 0)])
@pytest.mark.parametrize("call", [resla.convolve, lambda a, b: resla.lstsq(a, b).x])
def test_vmap_over_one_operand(torch_lib: Torch, call: Any, axes: tuple[int | None, ...]) -> None:
    torch, a, b = torch_lib.module, torch_lib.put(random((3, 5, 4))), torch_lib.put(random((3, 5, 2)))
    expected = [call(a[0], b[i]) if axes[0] is None else call(a[i], b[0]) for i in range(3)]
    given = (a[0], b) if axes[0] is None else (a, b[0])
    assert_same(torch_lib, torch.vmap(call, axes)(*given), torch.stack(expected))


@each_call
def test_a_whole_graph_is_compiled(torch_lib: Torch, call: Call) -> None:
    assert_serves(torch_lib, compiled(torch_lib, call, backend="aot_eager"), call)


def test_one_graph_serves_any_batch(torch_lib: Torch) -> None:
    def call(a: Any) -> Any:
        return *resla.svd(a, False), resla.fft.rfft(a), resla.convolve(a, a[:1, :2], "same", axes=(1, 2))

    counter = importlib.import_module("torch._dynamo.testing").CompileCounterWithBackend("aot_eager")
    traced = compiled(torch_lib, call, backend=counter, dynamic=True)
    for shape in [(3, 9, 4), (6, 7, 5)]:
        assert_serves(torch_lib, traced, call, shape)
    assert counter.frame_count == 1


def test_inductor(torch_lib: Torch) -> None:
    def call(a: Any) -> Any:
        return resla.nearest_rotation(a[:, :4].mT * 2), *resla.svd_lowrank(
            a, 1, oversampling=1, power_iterations=0
        )

    assert_serves(torch_lib, compiled(torch_lib, call), call)


@each_call
def test_export(torch_cpu: Torch, call: Call) -> None:
    torch = torch_cpu.module

    class Model(torch.nn.Module):  # type: ignore[misc, name-defined]
        def forward(self, a: Any) -> Any:
            return as_tuple(call(a))

    assert_serves(torch_cpu, torch.export.export(Model(), (torch_cpu.put(random(SHAPE)),)).module(), call)


@each_call
@pytest.mark.parametrize("options", [{}, {"pre_dispatch": True}, {"tracing_mode": "fake"}], ids=str)
def test_make_fx(torch_cpu: Torch, call: Call, options: dict[str, Any]) -> None:
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    traced = make_fx(lambda a: as_tuple(call(a)), **options)(torch_cpu.put(random(SHAPE)))
    a = torch_cpu.put(random(SHAPE, seed=1))
    assert_same(torch_cpu, traced(a), call(a))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["svd", "polar", "eigh_power", "rfft"])
def test_jit_trace(torch_lib: Torch, name: str) -> None:
    traced = torch_lib.module.jit.trace(lambda a: as_tuple(CALLS[name](a)), torch_lib.put(random(SHAPE)))
    assert_serves(torch_lib, traced, CALLS[name])


@each_call
def test_the_operators_keep_pytorchs_rules(torch_cpu: Torch, call: Call) -> None:
    torch, seen = torch_cpu.module, []

    class Recording(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if getattr(function, "namespace", "") == "resla":
                seen.append((function, [x.detach().clone() if torch.is_tensor(x) else x for x in args]))
            return function(*args, **(kwargs or {}))

    with Recording():
        call(torch_cpu.put(random(SHAPE, "complex64")).requires_grad_())
    assert seen or call is CALLS["fftshift"]
    for operator, arguments in seen:
        torch.library.opcheck(operator, tuple(arguments), test_utils=("test_schema", "test_faketensor"))


@pytest.mark.parametrize("imports", ["torch, resla", "resla, torch"])
def test_a_first_call_is_compiled(torch_lib: Torch, imports: str) -> None:
    program = f"""
import {imports}
a = torch.eye(3, device="{torch_lib.device}") * 2
print(torch.compile(lambda a: resla.svdvals(a).sum(), fullgraph=True, backend="eager")(a).item())
"""
    assert float(run_python("-c", program, folder=Path(__file__).parent)) == pytest.approx(6)
