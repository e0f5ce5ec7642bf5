"""numpy.fft's Fourier transforms, and scipy.fft's cosine and sine transforms. Single precision stays single."""

import operator
from collections.abc import Sequence

from resla._cosines import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from resla._dtypes import COMPLEX, REAL, common_type
from resla._place import Array
from resla._places import locate, with_shortcuts
from resla._shapes import axes_from_last
from resla._transforms import Axes, Lengths, Norm, check_points, deliver, transform

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]


def _one(n: int | None) -> Lengths:
    return None if n is None else [check_points(n)]


@with_shortcuts
def fft(a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None) -> Array:
    """The transform along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=False, inverse=False)


@with_shortcuts
def fft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As fftn, along the last two axes by default."""
    return fftn(a, s, axes, norm, out)


@with_shortcuts
def fftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As fft, along `axes`, by default all, of `s` points."""
    return transform(a, s, axes, norm, out, real=False, inverse=False)


@with_shortcuts
def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse transform along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=False, inverse=True)


@with_shortcuts
def ifft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As ifftn, along the last two axes by default."""
    return ifftn(a, s, axes, norm, out)


@with_shortcuts
def ifftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As ifft, along `axes`, by default all, of `s` points."""
    return transform(a, s, axes, norm, out, real=False, inverse=True)


@with_shortcuts
def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The non-negative frequencies of real data along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=True, inverse=False)


@with_shortcuts
def rfft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As rfftn, along the last two axes by default."""
    return rfftn(a, s, axes, norm, out)


@with_shortcuts
def rfftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As rfft, along `axes`, by default all, of `s` points. The last is the halved one."""
    return transform(a, s, axes, norm, out, real=True, inverse=False)


@with_shortcuts
def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real data that has these non-negative frequencies, along one axis, of `n` points."""
    return transform(a, _one(n), [axis], norm, out, real=True, inverse=True)


@with_shortcuts
def irfft2(
    a: Array, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """As irfftn, along the last two axes by default."""
    return irfftn(a, s, axes, norm, out)


@with_shortcuts
def irfftn(
    a: Array, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """As irfft, along `axes`, by default all, of `s` points. The last is the halved one."""
    return transform(a, s, axes, norm, out, real=True, inverse=True)


def _opposite(norm: Norm) -> Norm:
    return "forward" if norm in (None, "backward") else "backward" if norm == "forward" else norm


def _conjugated(a: Array) -> Array:
    place, (a,) = locate(a)
    a = place.convert(a, COMPLEX[common_type(place.type_name(a))])
    with place.selected():
        return a.conj()


def hfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The real spectrum, of `n` points, of a signal with Hermitian symmetry whose first half this is."""
    return irfft(_conjugated(a), n, axis, _opposite(norm), out)


def ihfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The first half of the signal that has this real spectrum."""
    return deliver(_conjugated(rfft(a, n, axis, _opposite(norm))), out)


def _shifted(x: Array, axes: int | Sequence[int] | None, direction: int) -> Array:
    place, (x,) = locate(x)
    along = axes_from_last(axes, x.ndim)
    with place.selected():
        return (
            place.library.roll(x, tuple([direction * (x.shape[axis] // 2) for axis in along]), along)
            if along
            else place.copy(x)
        )


def fftshift(x: Array, axes: int | Sequence[int] | None = None) -> Array:
    """Moves the zero frequency to the middle of `axes`, by default all."""
    return _shifted(x, axes, 1)


def ifftshift(x: Array, axes: int | Sequence[int] | None = None) -> Array:
    """Undoes fftshift."""
    return _shifted(x, axes, -1)


def _frequencies(n: int, d: float, like: Array | None, real: bool) -> Array:
    n = check_points(operator.index(n))
    place, (like,) = locate(0.0 if like is None else like)
    bins = place.arange(n // 2 + 1 if real else n, "int32" if n < 2**31 else "int64")
    with place.selected():
        signed = bins if real else place.library.where(bins < (n + 1) // 2, bins, bins - n)
        return place.convert(signed, REAL[common_type(place.type_name(like))]) * (1 / (n * float(d)))


def fftfreq(n: int, d: float = 1.0, *, like: Array | None = None) -> Array:
    """The frequencies of fft's `n` points, for samples `d` apart: in the library, device and precision of `like`."""
    return _frequencies(n, d, like, real=False)


def rfftfreq(n: int, d: float = 1.0, *, like: Array | None = None) -> Array:
    """The same for rfft."""
    return _frequencies(n, d, like, real=True)
