"""resla.fft against numpy.fft and scipy.fft."""

from typing import Any

import numpy as np
import pytest
import scipy.fft

import resla
from libraries import Library
from samples import assert_close, random

Options = dict[str, Any]

ONE: list[Options] = [{}, {"n": 4, "norm": "ortho"}, {"n": 11, "axis": 0, "norm": "forward"}, {"n": 1}]
TWO: list[Options] = [{}, {"s": (3, 9), "axes": (3, 1), "norm": "ortho"}]
MANY: list[Options] = [
    {},
    {"s": (2, -1, 7, 5), "axes": (4, 0, 2, 1), "norm": "forward"},
    {"axes": (1, 2, 1), "norm": "ortho"},
]
FORMS = [(form, options) for form, cases in (("", ONE), ("2", TWO), ("n", MANY)) for options in cases]


def compare(lib: Library, name: str, a: Any, **options: Any) -> None:
    assert_close(lib.call(getattr(resla.fft, name), a, **options), getattr(np.fft, name)(a, **options))


@pytest.mark.parametrize(("form", "options"), FORMS)
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_transforms(lib: Library, dtype: str, name: str, form: str, options: Options) -> None:
    a = random((3, 4, 5, 2, 6), dtype)
    compare(lib, name + form, a.real if name == "rfft" else a, **options)


@pytest.mark.parametrize(
    ("given", "result"), [("bool", "complex128"), ("int16", "complex128"), ("float16", "complex64")]
)
def test_other_types_promote(lib: Library, given: str, result: str) -> None:
    a = np.arange(8).astype(given)
    assert_close(lib.call(resla.fft.rfft, a), np.fft.rfft(a.astype(float)).astype(result))


def test_empty_arrays(lib: Library) -> None:
    compare(lib, "rfft", np.ones((0, 4)))
    assert_close(lib.call(resla.fft.fft, np.ones((2, 0)), n=3), np.zeros((2, 3), complex))


def test_s_alone_names_the_last_axes() -> None:
    a = random((3, 4, 5))
    assert_close(resla.fft.fftn(a, (6, 2)), np.fft.fftn(a, (6, 2), (1, 2)))


def test_reversed_input() -> None:
    a = random((6, 8))[::-1, ::-2]
    assert_close(resla.fft.rfft2(a), np.fft.rfft2(a))


def test_out(lib: Library) -> None:
    a, out = random((8,)), lib.put(np.zeros(5, complex))
    assert resla.fft.rfft(lib.put(a), out=out) is out
    assert_close(lib.get(out), np.fft.rfft(a))


@pytest.mark.parametrize(
    ("name", "a", "options", "error"),
    [
        ("fft", [], {}, ValueError),
        ("fft", [1, 2], {"n": -1}, ValueError),
        ("fft", [1, 2], {"n": 2.5}, TypeError),
        ("fft", [1, 2], {"norm": "none"}, ValueError),
        ("fft", [1, 2], {"axis": 1}, IndexError),
        ("fft", [1, 2], {"out": np.zeros(3, complex)}, ValueError),
        ("fft", [1, 2], {"out": np.zeros(2)}, TypeError),
        ("fftn", [1, 2], {"s": (2, 2), "axes": (0,)}, ValueError),
        ("rfft", [1j, 2], {}, TypeError),
        ("irfft", [1j], {}, ValueError),
    ],
)
def test_errors_are_numpys(name: str, a: Any, options: Options, error: type[Exception]) -> None:
    for module in (np.fft, resla.fft):
        with pytest.raises(error):
            getattr(module, name)(a, **options)


def test_too_many_axes() -> None:
    with pytest.raises(ValueError, match="9 axes"):
        resla.fft.fft(np.ones((2,) * 9))


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 1, (0, -1), ()])
def test_shifts(lib: Library, name: str, axes: Any) -> None:
    a = random((3, 4, 5))
    np.testing.assert_array_equal(
        lib.call(getattr(resla.fft, name), a, axes=axes), getattr(np.fft, name)(a, axes) if axes != () else a
    )


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@pytest.mark.parametrize("n", [1, 6, 7])
def test_frequencies(lib: Library, name: str, n: int) -> None:
    ours, expected = getattr(resla.fft, name), getattr(np.fft, name)(n, 0.1)
    assert_close(ours(n, 0.1), expected)
    assert_close(lib.get(ours(n, 0.1, like=lib.put(np.ones(1, "complex64")))), expected.astype("float32"))


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_hermitian_signals(lib: Library, norm: Any) -> None:
    a, b = random((3, 5), "complex128"), random((3, 7))
    assert_close(lib.call(resla.fft.hfft, a, n=9, norm=norm), np.fft.hfft(a, 9, norm=norm))
    assert_close(lib.call(resla.fft.ihfft, b, axis=0, norm=norm), np.fft.ihfft(b, axis=0, norm=norm))


COSINES: list[tuple[str, Options]] = [
    *[("", options) for options in ONE],
    ("", {"axis": 1, "norm": "ortho", "orthogonalize": False}),
    ("n", {}),
    ("n", {"s": (3, -1, 8), "axes": (4, 0, 1), "norm": "ortho"}),
    ("n", {"s": 7, "axes": 2, "orthogonalize": True}),
]


@pytest.mark.parametrize(("form", "options"), COSINES)
@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_cosines_and_sines(lib: Library, dtype: str, name: str, form: str, options: Options) -> None:
    a = random((3, 4, 5, 2, 6), dtype)
    for kind in (2, 3):
        found = lib.call(getattr(resla.fft, name + form), a, type=kind, **options)
        # SciPy forgets `orthogonalize` for complex input, so it gets the parts.
        real, imaginary = [getattr(scipy.fft, name + form)(x, kind, **options) for x in (a.real, a.imag)]
        assert_close(found, real + 1j * imaginary if np.iscomplexobj(a) else real)


def test_cosines_of_integers() -> None:
    a = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert_close(resla.fft.dctn(a), scipy.fft.dctn(a))


@pytest.mark.parametrize(
    ("options", "words"),
    [({"type": 4}, "2 or 3"), ({"axes": (0, -1)}, "unique"), ({"s": 0}, "points"), ({"norm": "l2"}, "norm")],
)
def test_bad_cosines(options: Options, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        resla.fft.dctn(np.ones(4), **options)
