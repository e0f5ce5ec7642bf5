"""JAX's arrays, under jit, vmap and its derivatives, on its default device."""

import ctypes
import importlib
import importlib.util
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest

import resla
from calls import CALLS, Call, as_tuple, each_call, loss_of
from libraries import GPU_REQUIRED, missing
from samples import assert_close, random

MAIN = ["svd", "svdvals", "eigh", "qr", "polar"]


@pytest.fixture
def jax() -> Iterator[Any]:
    if not importlib.util.find_spec("jax"):
        missing("jax")
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # Other tests share the card.
    module = importlib.import_module("jax")
    if GPU_REQUIRED and module.default_backend() != "gpu":
        missing("GPU for JAX")
    with module.enable_x64(), module.default_matmul_precision("highest"):
        yield module


def assert_same(jax: Any, actual: Any, expected: Any) -> None:
    for x, y in zip(as_tuple(actual), as_tuple(expected), strict=True):
        assert isinstance(x, jax.Array) and x.devices() == {jax.devices()[0]}
        assert_close(np.asarray(x), np.asarray(y))


@each_call
def test_jit_and_vmap(jax: Any, call: Call) -> None:
    a = random((3, 5, 4), "complex128")
    expected = [np.stack(parts) for parts in zip(*[as_tuple(call(x)) for x in a], strict=True)]
    assert_same(jax, jax.jit(jax.vmap(call))(a), expected)


@pytest.mark.parametrize("name", MAIN)
def test_plain_calls(jax: Any, name: str, dtype: str) -> None:
    a = random((2, 5, 4), dtype)
    assert_same(jax, CALLS[name](jax.numpy.asarray(a)), CALLS[name](a))


def check_gradient(jax: Any, call: Call, a: Any) -> None:
    loss, d, step = loss_of(call), random(a.shape, a.dtype.name, 1), 1e-6
    slope = (np.asarray(jax.jit(jax.grad(loss))(a)) * d).real.sum()
    assert slope == pytest.approx((loss(a + step * d) - loss(a - step * d)) / (2 * step), rel=1e-6)


@each_call
def test_grad(jax: Any, call: Call) -> None:
    check_gradient(jax, call, random((5, 4), "complex128"))


@pytest.mark.parametrize("name", MAIN)
def test_grad_of_wide_real_batches(jax: Any, name: str) -> None:
    check_gradient(jax, CALLS[name], random((2, 3, 5)))


@pytest.mark.parametrize("call", [resla.polar, resla.nearest_rotation])
def test_grad_at_the_identity(jax: Any, call: Call) -> None:
    check_gradient(jax, lambda a: as_tuple(call(a))[0] * np.arange(9.0).reshape(3, 3), np.eye(3))


@pytest.mark.parametrize(
    "call", [lambda a: resla.eigh(a + a.T, largest=1), lambda a: resla.svd_truncated(a, 1)[:3]]
)
def test_grad_over_ties_that_are_not_used(jax: Any, call: Call) -> None:
    check_gradient(jax, call, np.diag([3.0, 1, 1]))


@pytest.mark.parametrize("name", ["svd", "eigh", "polar"])
def test_second_derivatives(jax: Any, name: str) -> None:
    slope, a, d, step = jax.jit(jax.grad(loss_of(CALLS[name]))), random((4, 3)), random((4, 3), seed=1), 1e-6
    expected = (slope(a + step * d) - slope(a - step * d)) / (2 * step)
    np.testing.assert_allclose(jax.jvp(slope, (a,), (d,))[1], expected, atol=1e-6 * abs(expected).max())


def test_integers_without_64_bits_get_the_cutoff_of_floats(jax: Any) -> None:
    a = np.arange(12).reshape(4, 3)
    with jax.enable_x64(False):
        np.testing.assert_allclose(resla.pinv(jax.numpy.asarray(a)), np.linalg.pinv(a), atol=1e-5)


@pytest.mark.parametrize(("given", "computed"), [("bfloat16", "float32"), ("int32", "float32")])
def test_types_without_64_bits(jax: Any, given: str, computed: str) -> None:
    with jax.enable_x64(False):
        s = resla.svdvals(jax.numpy.eye(3, dtype=given))
    assert_same(jax, s, np.ones(3, computed))


@pytest.mark.parametrize("shape", [(0, 3, 3), (3, 0)])
def test_empty_arrays(jax: Any, shape: tuple[int, ...]) -> None:
    assert_same(jax, resla.svd(jax.numpy.ones(shape)), np.linalg.svd(np.ones(shape)))


def test_images_of_bytes(jax: Any) -> None:
    def blur(image: Any, taps: Any) -> Any:
        return resla.convolve(image, taps, "same", axes=(0, 1), boundary="edge", dtype=image.dtype, passed=3)

    image, taps = np.arange(240, dtype="uint8").reshape(6, 10, 4), np.full((3, 3, 1), 1 / 9, "float32")
    np.testing.assert_array_equal(jax.jit(blur)(image, taps), blur(image, taps), strict=True)


def test_a_failed_matrix_is_nan_and_raises_later(jax: Any) -> None:
    a = random((3, 4, 4))
    expected = np.linalg.svdvals(a[::2])
    a[1, 0, 0] = np.inf
    s = np.asarray(jax.jit(resla.svdvals)(a))
    assert np.isnan(s[1]).all()
    assert_close(s[::2], expected)
    with pytest.raises(resla.LinAlgError, match="matrix 1"):
        resla.synchronize()


def traced(work: Callable[[], object]) -> resla.Counts:
    """What the whole process does meanwhile. count_transfers would miss XLA's threads."""
    library = ctypes.CDLL(importlib.import_module("resla._native").__file__)
    context, counts = ctypes.c_void_p(), (ctypes.c_int64 * len(resla.Counts._fields))()
    assert library.resla_create(ctypes.byref(context), None) == 0
    try:
        assert library.resla_trace_begin(context) == 0
        work()
        assert library.resla_trace_end(context, counts, ctypes.c_size_t(ctypes.sizeof(counts))) == 0
    finally:
        library.resla_destroy(context)
    return resla.Counts(*counts)


def test_arrays_of_thresholds_are_mapped_and_differentiated(jax: Any) -> None:
    a, first, shrink = random((3, 6, 4)), np.array([0, 1, 2], "int32"), np.array([0.1, 0.2, 0.3])
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    kept = (np.arange(4) >= first[:, None]) & (s > shrink[:, None])
    assert_same(
        jax,
        jax.vmap(lambda x, i, t: resla.svd_filter(x, i, shrink=t))(a, first, shrink),
        resla.svd_filter(a, first, shrink=shrink),
    )
    a, first = jax.numpy.asarray(a), jax.numpy.asarray(first)
    slope = jax.grad(lambda t: resla.svd_filter(a, first, shrink=t).sum())(shrink)
    assert_same(jax, slope, -((u * kept[:, None]) @ vh).sum((1, 2)))
    slope = jax.grad(lambda t: resla.svd_truncated(a, first=first, shrink=t).S.sum())(shrink)
    assert_same(jax, slope, -1.0 * kept.sum(-1))
    cutoffs = jax.numpy.array([0.1, np.nan, 0.1])
    assert np.isnan(resla.svd_truncated(a, atol=cutoffs).S).all(-1).tolist() == [False, True, False]
    with pytest.raises(np.linalg.LinAlgError):
        resla.synchronize()
    with pytest.raises(TypeError, match="in_place"):
        resla.svd_filter(a, in_place=True)


@pytest.mark.gpu
def test_no_data_goes_through_the_host(jax: Any) -> None:
    step, a = jax.jit(jax.grad(loss_of(resla.polar))), jax.numpy.asarray(random((8, 200, 100), "float32"))
    step(a).block_until_ready()
    through_host = jax.jit(
        lambda x: jax.pure_callback(np.negative, jax.ShapeDtypeStruct(x.shape, x.dtype), x)
    )
    through_host(a).block_until_ready()
    control = traced(lambda: through_host(a).block_until_ready())
    assert min(control.htod_bytes, control.dtoh_bytes) >= a.nbytes, control
    counts = traced(lambda: step(a).block_until_ready())
    assert (counts.htod, counts.dtoh) == (0, 0), counts
