"""A repeated call on a tensor skips the checks, and must do just what the first did."""

import numpy as np
import pytest

import resla
from calls import Call, as_tuple, each_call
from libraries import Torch
from samples import assert_close, random


@each_call
def test_later_calls_follow_their_data_and_layout(torch_lib: Torch, call: Call) -> None:
    a, b = [torch_lib.put(random((2, 5, 4), "complex128", seed)) for seed in range(2)]
    for given in (a, b, b.mT.contiguous().mT, b.conj(), b[:1].expand(2, 5, 4)):
        results, expected = call(given), call(torch_lib.get(given))
        assert type(results) is type(expected) or not isinstance(expected, tuple)
        for x, y in zip(as_tuple(results), as_tuple(expected), strict=True):
            np.testing.assert_allclose(torch_lib.get(x), y, atol=1e-10 * abs(y).max(initial=0))


def test_a_repeated_call_skips_the_checks(torch_lib: Torch, monkeypatch: pytest.MonkeyPatch) -> None:
    a = torch_lib.put(random((7, 2)))
    first = resla.svd(a, full_matrices=False)
    monkeypatch.setattr("resla._linalg.Matrices", None)
    again = resla.svd(a, full_matrices=False)
    assert torch_lib.module.equal(again.U, first.U) and again.U.data_ptr() != first.U.data_ptr()
    for other in (lambda: resla.svd(a), lambda: resla.svd(a.clone().requires_grad_(), full_matrices=False)):
        with pytest.raises(TypeError, match="NoneType"):
            other()


def test_arguments_that_may_change_are_read_each_time(torch_lib: Torch) -> None:
    a, axes, cutoff = torch_lib.put(np.diag([2.0, 1])), [0], torch_lib.module.tensor(0.1)
    for axis, inverse in [(0, [0.5, 1]), (1, [0.5, 0])]:
        axes[0] = axis
        assert_close(torch_lib.get(resla.fft.fftn(a, axes=axes)), np.fft.fft(np.diag([2.0, 1]), axis=axis))
        assert_close(torch_lib.get(resla.pinv(a, cutoff)), np.diag(inverse).astype(float))
        cutoff += 0.8
