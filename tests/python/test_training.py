"""Gradients on the GPU: right, silent, captured in graphs, and with their failures reported."""

import numpy as np
import pytest

import resla
from calls import Call, as_tuple, each_call, loss_of
from libraries import TorchCuda
from samples import random

pytestmark = pytest.mark.gpu


@each_call
def test_both_modes(call: Call) -> None:
    lib = TorchCuda()
    a = lib.put(random((2, 5, 3), "complex128")).requires_grad_()
    assert lib.module.autograd.gradcheck(
        lambda x: as_tuple(call(x)), [a], check_forward_ad=True, fast_mode=True
    )


@each_call
@pytest.mark.parametrize("shape", [(20, 4, 3), (1, 150, 100)])
def test_a_step_is_captured(call: Call, shape: tuple[int, ...]) -> None:
    """A capture fails at any wait, and at any copy from pageable memory."""
    lib = TorchCuda()
    torch, loss = lib.module, loss_of(call)
    a, new = [lib.put(random(shape, seed=seed)).requires_grad_() for seed in range(2)]
    with lib.side_stream():
        lib.wait()
        expected = lib.get(torch.autograd.grad(loss(new), new)[0])
    gradient, replay = lib.capture(lambda: torch.autograd.grad(loss(a), a)[0])
    a.data.copy_(new)
    replay()
    np.testing.assert_allclose(lib.get(gradient), expected, atol=1e-8 * abs(expected).max())


def test_a_failure_in_the_backward_pass_is_reported() -> None:
    lib = TorchCuda()
    a = lib.put(random((3, 4, 4))).requires_grad_()
    loss = resla.polar(a, compute_p=False).sum()
    resla.synchronize()
    a.data[1] = np.nan
    loss.backward()
    with pytest.raises(resla.LinAlgError, match="matrix 1"):
        resla.synchronize()
