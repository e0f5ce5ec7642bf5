"""PyTorch's derivatives against finite differences, also where values repeat or vanish."""

import importlib
from typing import Any

import numpy as np
import pytest

import resla
from calls import Call, as_tuple, each_call, gram, loss_of, symmetric
from libraries import Torch
from samples import adjoint, assert_close, of_rank, random

each_field = pytest.mark.parametrize("dtype", ["float64", "complex128"])


def check(lib: Torch, call: Call, a: Any) -> None:
    """For the larger inputs, random directions stand for the entries."""
    assert lib.module.autograd.gradcheck(
        lambda x: as_tuple(call(x)),
        [lib.put(a).requires_grad_()],
        check_forward_ad=True,
        check_batched_grad=True,
        fast_mode=a.size > 20,
    )


@each_call
@each_field
@pytest.mark.parametrize("shape", [(2, 5, 3), (3, 4), (2, 4, 4)])
def test_both_modes(torch_cpu: Torch, call: Call, dtype: str, shape: tuple[int, ...]) -> None:
    check(torch_cpu, call, random(shape, dtype))


@each_call
def test_second_derivatives(torch_cpu: Torch, call: Call) -> None:
    a = torch_cpu.put(random((4, 3), "complex128")).requires_grad_()
    assert torch_cpu.module.autograd.gradgradcheck(loss_of(call), [a], fast_mode=True)


@each_call
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("shape", [(2, 9, 6), (6, 9)])
def test_a_gradient_changes_no_value(
    torch_lib: Torch, call: Call, dtype: str, shape: tuple[int, ...]
) -> None:
    a = torch_lib.put(random(shape, dtype))
    for plain, tracked in zip(as_tuple(call(a)), as_tuple(call(a.clone().requires_grad_())), strict=True):
        assert tracked.requires_grad
        assert_close(torch_lib.get(tracked), torch_lib.get(plain))


SMOOTH: dict[str, tuple[Call, Any]] = {
    "polar at the identity": (resla.polar, np.eye(3)),
    "polar at orthonormal columns": (resla.polar, np.linalg.qr(random((5, 3))).Q),
    "rotation at the identity": (resla.nearest_rotation, np.eye(3)),
    "rotation of coplanar points": (resla.nearest_rotation, np.diag([2.0, 2, 0])),
    "rotation of a reflection": (resla.nearest_rotation, np.diag([3.0, 3, -1])),
    "inverse root at the identity": (lambda a: resla.eigh_power(symmetric(a), -0.5), np.eye(4)),
    "shifted root at zero": (lambda a: resla.eigh_power(gram(a), -0.25, shift=0.1), np.diag([1.0, 1, 0, 0])),
    "square at low rank": (lambda a: resla.eigh_power(gram(a), 2), np.diag([1.0, 1, 0, 0])),
    "first power at low rank": (lambda a: resla.eigh_power(gram(a), 1), np.diag([1.0, 1, 0, 0])),
    "pinv at the identity": (resla.pinv, np.eye(3)),
    "pinv at constant rank": (lambda a: resla.pinv(a[:, :2] @ a[:2]), np.eye(5, 4)),
    "pinv with a cut-off": (lambda a: resla.pinv(a, 0.1), np.diag([1.0, 1, 0, 0])),
    "whole filter at low rank": (resla.svd_filter, np.eye(5, 4) * [1, 1, 0, 0]),
    "threshold at low rank": (lambda a: resla.svd_filter(a, shrink=0.5), np.eye(5, 4) * [1, 1, 0, 0]),
    "leading triplet over ties": (lambda a: resla.svd_truncated(a, 1)[:3], np.eye(6, 5) * [3, 1, 1, 0, 0]),
    "sketch at low rank": (lambda a: resla.svd_lowrank(a, 2, oversampling=2), of_rank((9, 7), 2, "float64")),
}


@each_field
@pytest.mark.parametrize("name", SMOOTH)
def test_repeated_and_zero_values(torch_lib: Torch, name: str, dtype: str) -> None:
    call, a = SMOOTH[name]
    check(torch_lib, call, a.astype(dtype))


NEAR_TIES: dict[str, tuple[Call, Any]] = SMOOTH | {
    "rotation at a rotation": (resla.nearest_rotation, resla.nearest_rotation(random((3, 3)))),
    "values of a rotation": (resla.svdvals, resla.nearest_rotation(random((3, 3)))),
    "shifted root at low rank": (lambda a: resla.eigh_power(gram(a), -0.5, shift=0.1), random((3, 8))),
    "filter at its own rank": (lambda a: resla.svd_filter(a, 0, 2), of_rank((6, 5), 2, "float64")),
    "triplets at their own rank": (lambda a: resla.svd_truncated(a, 2)[:3], of_rank((6, 5), 2, "float64")),
    "sketch with one to spare": (
        lambda a: resla.svd_lowrank(a, 2, oversampling=1),
        of_rank((9, 7), 2, "float64"),
    ),
}


@pytest.mark.parametrize("name", NEAR_TIES)
def test_a_second_derivative_at_a_tie_is_right_or_nan(torch_cpu: Torch, name: str) -> None:
    func, (call, a), step = torch_cpu.module.func, NEAR_TIES[name], 1e-6
    slope, a, d = func.grad(loss_of(call)), torch_cpu.put(a), torch_cpu.put(random(a.shape, seed=3))
    expected = torch_cpu.get(slope(a + step * d) - slope(a - step * d)) / (2 * step)
    for found in func.jvp(slope, (a,), (d,))[1], func.vjp(slope, a)[1](d)[0]:
        if found.isfinite().any():
            np.testing.assert_allclose(torch_cpu.get(found), expected, atol=1e-4 * abs(expected).max())


@pytest.mark.parametrize("call", [lambda a, x: resla.pinv(a, ridge=x), resla.eigh_power, resla.pinv])
def test_an_option_cannot_be_learned(torch_cpu: Torch, call: Any) -> None:
    with pytest.raises(TypeError, match="requires a gradient"):
        call(torch_cpu.put(np.eye(3)), torch_cpu.module.tensor(0.5, requires_grad=True))


@pytest.mark.parametrize("boundary", ["fill", "nearest", "symm", "mirror", "wrap"])
@pytest.mark.parametrize("mode", ["full", "same", "causal"])
def test_borders_and_three_axes(torch_lib: Torch, mode: Any, boundary: Any) -> None:
    """The border is wider than the input along two of them."""
    function = resla.correlate if mode == "same" else resla.convolve
    check(
        torch_lib,
        lambda x: function(x[:1, :2, :4], x[:, :, 3:], mode, boundary=boundary),
        random((2, 6, 5), "complex128"),
    )


def test_integer_images_and_gradients(torch_lib: Torch) -> None:
    image = torch_lib.put(np.arange(40, dtype="uint8").reshape(5, 8))
    check(torch_lib, lambda taps: resla.convolve(image, taps, "same", dtype="float64"), random((2, 3)))
    taps = torch_lib.put(np.ones((1, 1))).requires_grad_()
    assert resla.convolve(image, taps, dtype=image.dtype).equal(image)


def test_a_filter_follows_taps_that_are_learned(torch_lib: Torch) -> None:
    a, taps = torch_lib.put(random((20,))), torch_lib.put(random((3,))).requires_grad_()
    prepared = resla.Filter(taps)
    with torch_lib.module.no_grad():
        before = torch_lib.get(prepared(a))
        taps *= 2
        assert_close(torch_lib.get(prepared(a)), 2 * before)


def test_a_list_is_solved_after_inference(torch_lib: Torch) -> None:
    arrays = [torch_lib.put(random(shape)) for shape in [(5, 2), (3, 7)]]
    with torch_lib.module.inference_mode():
        expected = torch_lib.get(resla.svd_list(arrays)[1].S)
    assert_close(torch_lib.get(resla.svd_list(arrays)[1].S), expected)


@each_field
def test_a_tie_gives_the_gradient_or_nan(torch_lib: Torch, dtype: str) -> None:
    torch, weights = torch_lib.module, torch_lib.put(random((3, 3), dtype))

    def gradient(function: Call) -> Any:
        a = torch_lib.put(np.eye(3, dtype=dtype)).requires_grad_()
        return torch_lib.get(torch.autograd.grad((function(a) * weights).real.sum(), a)[0])

    assert_close(gradient(lambda a: resla.svd(a).U @ resla.svd(a).Vh), gradient(lambda a: resla.polar(a).u))
    assert not np.isfinite(gradient(lambda a: resla.svd_rebuild(*resla.svd(a)))).all()


def test_a_hermitian_input_gets_a_hermitian_gradient(torch_lib: Torch) -> None:
    torch = torch_lib.module
    a = torch_lib.put(symmetric(random((4, 4), "complex128"))).requires_grad_()
    ours, theirs = [
        torch_lib.get(torch.autograd.grad(w.prod() + (abs(v) ** 4).sum(), a)[0])
        for w, v in (resla.eigh(a), torch.linalg.eigh(a))
    ]
    assert_close(ours, theirs)
    assert_close(ours, adjoint(ours))


@each_call
def test_the_transforms_of_torch_func_agree(torch_cpu: Torch, call: Call) -> None:
    torch, loss = torch_cpu.module, loss_of(call)
    a = torch_cpu.put(random((2, 4, 3)))
    leaf = a.clone().requires_grad_()
    expected = torch_cpu.get(torch.autograd.grad(loss(leaf), leaf)[0])
    for derivative in (
        torch.func.grad(loss),
        torch.func.vmap(torch.func.grad(loss)),
        torch.func.jacfwd(loss),
    ):
        np.testing.assert_allclose(torch_cpu.get(derivative(a)), expected, atol=1e-9 * abs(expected).max())


def test_the_hessian_by_either_nesting(torch_cpu: Torch) -> None:
    func, loss, a = torch_cpu.module.func, loss_of(resla.polar), torch_cpu.put(random((4, 3)))
    expected = torch_cpu.get(func.jacrev(func.jacrev(loss))(a))
    for nested in (func.hessian(loss), func.jacrev(func.jacfwd(loss)), func.jacfwd(func.jacfwd(loss))):
        np.testing.assert_allclose(torch_cpu.get(nested(a)), expected, atol=1e-9)


def test_the_input_may_change_after_a_factorisation(torch_lib: Torch) -> None:
    leaf = torch_lib.put(random((4, 3))).requires_grad_()
    a = leaf * 1
    s = resla.svd(a).S
    a.zero_()
    (s**2).sum().backward()
    assert_close(torch_lib.get(leaf.grad), 2 * torch_lib.get(leaf))


def test_no_tangent_is_lost_without_gradients(torch_lib: Torch) -> None:
    forward_ad, a = importlib.import_module("torch.autograd.forward_ad"), torch_lib.put(random((4, 3)))
    with forward_ad.dual_level(), torch_lib.module.no_grad():
        s, change = forward_ad.unpack_dual(resla.svdvals(forward_ad.make_dual(a, a.clone())))
    assert_close(torch_lib.get(change), torch_lib.get(s))


@pytest.mark.parametrize("half", ["bfloat16", "float16"])
@pytest.mark.parametrize("call", [resla.nearest_rotation, resla.svdvals, resla.pinv, resla.fft.irfft])
def test_half_precision_is_computed_in_single(torch_lib: Torch, call: Call, half: str) -> None:
    torch = torch_lib.module
    given = torch_lib.put(random((3, 8, 8))).to(getattr(torch, half))
    weights = torch_lib.put(random(call(given).shape, "float32", 1))

    def outcome(a: Any) -> list[Any]:
        result = call(a.requires_grad_())
        return [result, *torch.autograd.grad(result, a, weights)]

    expected, gradient = outcome(given.float())
    with torch.autocast(torch_lib.device, getattr(torch, half)):
        for a in (given, given.float()):
            result, found = outcome(a)
            assert result.dtype == torch.float32 and torch.equal(result, expected)
            assert torch.equal(found, gradient.to(a.dtype))
