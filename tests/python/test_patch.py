"""patch_torch() against the functions that it replaces."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest

import resla
from calls import as_tuple, loss_of, symmetric
from libraries import Torch, TorchCuda
from resla._session import Session
from samples import assert_close, of_rank, random

Call = Callable[[Any, Any], Any]


@pytest.fixture
def served(torch_lib: Torch, monkeypatch: pytest.MonkeyPatch) -> Iterator[list[str]]:
    """The calls that reach Resla. For this, CPU tensors are served too."""
    names: list[str] = []
    call = Session.call
    monkeypatch.setattr(importlib.import_module("resla._torch.patch"), "DEVICE_TYPES", [torch_lib.device])
    monkeypatch.setattr(Session, "call", lambda *arguments: names.append(arguments[3]) or call(*arguments))
    yield names


CALLS: dict[str, Call] = {
    "svd": lambda t, a: t.linalg.svd(a[..., :4, :]),
    "thin svd": lambda t, a: t.linalg.svd(A=a, full_matrices=False),
    "svdvals": lambda t, a: t.linalg.svdvals(a),
    "eigh": lambda t, a: t.linalg.eigh(a[..., :4, :], "U"),
    "eigvalsh": lambda t, a: t.linalg.eigvalsh(a[..., :4, :], UPLO="l"),
    "qr": lambda t, a: t.linalg.qr(a),
    "complete qr": lambda t, a: t.linalg.qr(a.mT, "complete"),
    "r": lambda t, a: t.linalg.qr(a, mode="r"),
    "pinv": lambda t, a: t.linalg.pinv(a),
    "pinv rcond": lambda t, a: t.linalg.pinv(a, 0.7),
    "pinv atol": lambda t, a: t.linalg.pinv(a, atol=0.6),
    "pinv hermitian": lambda t, a: t.linalg.pinv(symmetric(a), rtol=0.1, hermitian=True),
    "svd_lowrank": lambda t, a: t.svd_lowrank(a, niter=1, M=a[:1, :1] / 8),
}


@pytest.mark.parametrize("name", CALLS)
def test_results_are_pytorchs_up_to_sign(torch_lib: Torch, served: list[str], name: str, dtype: str) -> None:
    torch, a = torch_lib.module, torch_lib.put(of_rank((2, 6, 4), 4, dtype))
    expected = CALLS[name](torch, a.to(torch.promote_types(a.dtype, torch.float64)))
    assert not served
    with resla.patch_torch():
        actual = CALLS[name](torch, a)
    assert served and type(actual) is type(expected)
    for x, y in zip(as_tuple(actual), as_tuple(expected), strict=True):
        assert x.shape == y.shape and x.is_complex() == y.is_complex() and x.real.dtype == a.real.dtype
        np.testing.assert_allclose(
            abs(torch_lib.get(x)), abs(torch_lib.get(y)), atol=np.finfo(dtype).eps * 1e3
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda t, a: t.linalg.svd(a[0]),
        lambda t, a: t.linalg.svd(a.long()),
        lambda t, a: t.linalg.svd(a, full_matrices="no"),
        lambda t, a: t.linalg.svd(a, compute_uv=False),
        lambda t, a: t.linalg.svd(a, True, None),
        lambda t, a: t.linalg.svdvals(),
        lambda t, a: t.linalg.svdvals([[1.0]]),
        lambda t, a: t.linalg.eigh(a),
        lambda t, a: t.linalg.eigvalsh(a[:3], "X"),
        lambda t, a: t.linalg.qr(a, "raw"),
        lambda t, a: t.linalg.qr(a.half()),
        lambda t, a: t.linalg.pinv(a, hermitian=True),
    ],
)
def test_argument_errors_are_pytorchs(torch_lib: Torch, served: list[str], call: Call) -> None:
    torch, a = torch_lib.module, torch_lib.put(random((5, 3)))
    with pytest.raises((RuntimeError, TypeError)) as expected:
        call(torch, a)
    with resla.patch_torch(), pytest.raises(expected.type) as actual:
        call(torch, a)
    assert str(actual.value) == str(expected.value) and not served


def test_the_rest_is_left_to_pytorch(torch_lib: Torch, served: list[str]) -> None:
    torch, a = torch_lib.module, torch_lib.put(random((5, 3)))
    with resla.patch_torch():
        s = torch.linalg.svdvals(a, out=a.new_empty(3))
        torch.linalg.pinv(a, rtol=a.new_tensor(0.1))
    assert not served
    assert_close(torch_lib.get(s), np.linalg.svdvals(torch_lib.get(a)))


def test_cpu_tensors_keep_pytorchs_signs() -> None:
    torch = Torch().module
    a = torch.from_numpy(random((5, 3)))
    expected = torch.linalg.qr(a).R
    with resla.patch_torch():
        assert torch.equal(torch.linalg.qr(a).R, expected) and expected.diagonal().min() < 0


def test_patches_nest_and_are_undone() -> None:
    torch = Torch().module
    original = torch.linalg.svd
    outer = resla.patch_torch()
    with resla.patch_torch():
        pass
    assert torch.linalg.svd is not original
    outer.undo()
    outer.undo()
    assert torch.linalg.svd is original


def test_a_patched_call_is_compiled_and_differentiated(
    torch_lib: Torch, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(importlib.import_module("resla._torch.patch"), "DEVICE_TYPES", [torch_lib.device])
    torch, a = torch_lib.module, torch_lib.put(random((5, 3))).requires_grad_()
    loss = loss_of(lambda a: (torch.linalg.svd(a, False).U.abs(), torch.linalg.pinv(a)))
    expected = torch.autograd.grad(loss(a), a)[0]
    with resla.patch_torch():
        actual = torch.autograd.grad(torch.compile(loss, fullgraph=True, backend="aot_eager")(a), a)[0]
    assert_close(torch_lib.get(actual), torch_lib.get(expected))


@pytest.mark.gpu
def test_a_numerical_error_is_pytorchs_at_synchronize() -> None:
    lib = TorchCuda()
    with resla.patch_torch():
        lib.module.linalg.svd(lib.put(np.full((3, 3), np.nan)))
    with pytest.raises(lib.module.linalg.LinAlgError, match="matrix 0"):
        resla.synchronize()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torchscript_still_compiles(torch_cpu: Torch) -> None:
    torch, a = torch_cpu.module, random((4, 3))

    def values(x):
        return torch.linalg.svdvals(x)

    with resla.patch_torch():
        assert_close(torch_cpu.get(torch.jit.script(values)(torch_cpu.put(a))), resla.svdvals(a))
