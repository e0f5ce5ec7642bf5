"""Discrete Fourier transforms, as numpy.fft defines them. Single precision stays single."""

from resla._places import Array
from resla._transforms import Axes, Lengths, Norm, check_points, transform

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]


def _one(n: int | None) -> Lengths:
    return None if n is None else [check_points(n)]


def fft(a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None) -> Array:
    """The transform along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=False, inverse=False)


def fft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As fftn, along the last two axes by default."""
    return fftn(a, s, axes, norm, out)


def fftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As fft, along `axes`, by default all, of `s` points."""
    return transform(a, s, axes, norm, out, real=False, inverse=False)


def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse transform along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=False, inverse=True)


def ifft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As ifftn, along the last two axes by default."""
    return ifftn(a, s, axes, norm, out)


def ifftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As ifft, along `axes`, by default all, of `s` points."""
    return transform(a, s, axes, norm, out, real=False, inverse=True)


def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The non-negative frequencies of real data along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=True, inverse=False)


def rfft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As rfftn, along the last two axes by default."""
    return rfftn(a, s, axes, norm, out)


def rfftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As rfft, along `axes`, by default all, of `s` points. The last is the halved one."""
    return transform(a, s, axes, norm, out, real=True, inverse=False)


def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real data that has these non-negative frequencies, along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=True, inverse=True)


def irfft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As irfftn, along the last two axes by default."""
    return irfftn(a, s, axes, norm, out)


def irfftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As irfft, along `axes`, by default all, of `s` points. The last is the halved one."""
    return transform(a, s, axes, norm, out, real=True, inverse=True)
