"""How arrays pass: layouts, promotion, and each library's peculiarities."""

import importlib
import tracemalloc
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest
import scipy.sparse

import resla
from libraries import CuPy, Library, Torch
from samples import assert_close, of_rank, random

View = Callable[[Any], Any]

VIEWS: dict[str, View] = {
    "transposed": lambda a: a.swapaxes(-1, -2),
    "gaps": lambda a: a[..., 1::2, ::2],
    "long axis first": lambda a: a[:, :2, :2],
    "long axis between": lambda a: a[:2, :3, :2],
    "batch swapped": lambda a: a.swapaxes(0, 2),
    "batch fastest": lambda a: a.swapaxes(0, 4),
    "single axes": lambda a: a[:1, :, None, 1:2],
}


def check_view(lib: Library, view: View) -> None:
    a = random((5, 4, 3, 6, 5))
    expected = view(a)
    u, s, vh = map(lib.get, resla.svd(view(lib.put(a)), full_matrices=False))
    assert_close(s, np.linalg.svdvals(expected))
    assert_close((u * s[..., None, :]) @ vh, expected)


@pytest.mark.parametrize("name", VIEWS)
def test_views(lib: Library, name: str) -> None:
    check_view(lib, VIEWS[name])


@pytest.mark.parametrize("kind", [Library, pytest.param(CuPy, marks=pytest.mark.gpu)])
def test_negative_strides(kind: type[Library]) -> None:
    check_view(kind(), lambda a: a[::-1, :, ::-2, ::-1, ::-1])


def test_each_rank_lands_in_its_place_when_the_batch_is_looped_over(lib: Library) -> None:
    ranks = np.arange(15).reshape(5, 3) % 4
    a = lib.put(np.eye(4) * (np.arange(4) < ranks[..., None, None]))
    result = resla.lstsq(a[:, :2], lib.put(np.ones(4)))
    np.testing.assert_array_equal(lib.get(result.rank), ranks[:, :2])


@pytest.mark.parametrize("given", ["bool", "uint8", "int32", "int64"])
def test_integers_become_double(lib: Library, given: str) -> None:
    a = np.arange(6).reshape(3, 2).astype(given)
    assert_close(lib.call(resla.svdvals, a), np.linalg.svdvals(a))


def test_numpy_input_is_neither_copied_nor_kept() -> None:
    a = random((4, 500, 200))
    view = a[::-1, ::-1, ::2]
    view.flags.writeable = False
    resla.svdvals(view)
    tracemalloc.start()
    s = resla.svdvals(view)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < view.nbytes / 20
    assert_close(s, np.linalg.svdvals(view))
    references = weakref.ref(view), weakref.ref(s)
    del view, s
    assert [reference() for reference in references] == [None, None]


def as_field(a: Any, padding: str) -> Any:
    records = np.zeros(a.shape, [("padding", padding), ("value", a.dtype)])
    records["value"] = a
    return records["value"]


@pytest.mark.parametrize(
    "view",
    [
        lambda a: np.broadcast_to(a, (2, 3, *a.shape)),
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: as_field(a, "u1"),
        lambda a: as_field(a, "f8"),
        lambda a: a.tolist(),
    ],
    ids=["broadcast", "byte-swapped", "misaligned", "part-element strides", "list"],
)
def test_unusual_numpy_input(view: View) -> None:
    a = view(random((5, 3), "complex128"))
    assert_close(resla.svdvals(a), np.linalg.svdvals(np.array(a, complex)))


def test_other_device_arrays_are_not_downloaded() -> None:
    class Foreign:
        __cuda_array_interface__ = None

    with pytest.raises(TypeError, match="from_dlpack"):
        resla.svd(Foreign())


def test_lazy_conjugation_and_negation(torch_lib: Torch) -> None:
    a = of_rank((5, 3), 3, "complex128")
    conjugate = torch_lib.put(a).conj()
    assert conjugate.is_conj() and conjugate.imag.is_neg()
    assert_close(torch_lib.get(resla.svd_rebuild(*resla.svd(conjugate))), a.conj())
    assert_close(torch_lib.get(resla.svd_rebuild(*resla.svd(conjugate.imag))), -a.imag)


def test_a_parameter_is_served_without_gradients(torch_lib: Torch) -> None:
    a = random((5, 3))
    with torch_lib.module.no_grad():
        s = resla.svdvals(torch_lib.module.nn.Parameter(torch_lib.put(a)))
    assert not s.requires_grad
    assert_close(torch_lib.get(s), np.linalg.svdvals(a))


def test_half_precision_becomes_single(lib: Library) -> None:
    a = random((5, 3), "float16")
    assert_close(lib.call(resla.svdvals, a), np.linalg.svdvals(a.astype("float32")))


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_sparse_matrices_are_refused(kind: Any) -> None:
    for call in (resla.svd, resla.fft.fft, lambda a: resla.lstsq(np.eye(3), a)):
        with pytest.raises(TypeError, match=f"{kind.__name__} is sparse.*toarray"):
            call(kind(np.eye(3)))


def test_an_out_that_is_no_array_is_refused() -> None:
    with pytest.raises(TypeError, match="out is a list"):
        resla.fft.fft([1, 2], out=[0, 0])


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_nested_and_distributed_tensors_are_refused() -> None:
    torch = Torch().module
    with pytest.raises(TypeError, match="nested.*svd_list"):
        resla.svd(torch.nested.nested_tensor([torch.eye(2), torch.eye(3)]))
    tensors = importlib.import_module("torch.distributed.tensor")
    store = importlib.import_module("torch.testing._internal.distributed.fake_pg").FakeStore()
    torch.distributed.init_process_group("fake", store=store, rank=0, world_size=1)
    try:
        with pytest.raises(TypeError, match="DTensor.*full_tensor"):
            resla.svd(tensors.DTensor.from_local(torch.eye(3), tensors.init_device_mesh("cpu", (1,))))
    finally:
        torch.distributed.destroy_process_group()


@pytest.mark.parametrize(
    "call",
    [
        resla.svd,
        resla.svdvals,
        resla.svd_truncated,
        resla.eigh,
        resla.eigvalsh,
        resla.qr,
        resla.pinv,
        resla.polar,
        resla.nearest_rotation,
        resla.svd_filter,
        resla.pca,
        partial(resla.eigh_power, exponent=2),
        partial(resla.lstsq, b=[1, 2, 3]),
    ],
)
def test_a_method_is_named(call: Any) -> None:
    for named, chosen in zip(
        call(np.diag([3.0, 2, 1]), method="lapack"), call(np.diag([3.0, 2, 1])), strict=True
    ):
        np.testing.assert_allclose(named, chosen, atol=1e-14)
    with pytest.raises(ValueError, match="magic"):
        call(np.eye(3), method="magic")


def test_unsuitable_tensors_are_refused(torch_lib: Torch) -> None:
    tensor = torch_lib.put(np.eye(3))
    with pytest.raises(TypeError, match="one place"):
        resla.lstsq(tensor, np.ones(3))
    with pytest.raises(TypeError, match="layout"):
        resla.svd(tensor.to_sparse())
    with pytest.raises(TypeError, match="meta"):
        resla.svd(tensor.to("meta"))
