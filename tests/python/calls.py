"""Every function, with each of its jobs, as a call on one batch of matrices. For the tests that transform them."""

from collections.abc import Callable
from typing import Any

import pytest

import resla
from samples import adjoint

Call = Callable[[Any], Any]


def gram(a: Any) -> Any:
    return adjoint(a) @ a


def square(a: Any) -> Any:
    k = min(a.shape[-2:])
    return a[..., :k, :k]


def symmetric(a: Any) -> Any:
    return square(a) + adjoint(square(a))


def projectors(u: Any, k: int) -> Any:
    """What does not depend on the choice of a full factor's further columns."""
    return u[..., :k], u[..., k:] @ adjoint(u[..., k:])


def full_svd(a: Any) -> Any:
    u, s, vh = resla.svd(a)
    return *projectors(u, s.shape[-1]), s, *projectors(adjoint(vh), s.shape[-1])


def full_qr(a: Any) -> Any:
    q, r = resla.qr(a, "complete")
    return *projectors(q, min(a.shape[-2:])), r


def truncated(a: Any, **rules: Any) -> Any:
    u, s, vh, _, discarded = resla.svd_truncated(a, **rules)
    return u, s, vh, discarded


def fit(a: Any, rcond: float | None = None, ridge: float = 0.0) -> Any:
    x, residuals, _, s = resla.lstsq(a, (a[..., :2] * a[..., 1:3])[None], rcond, ridge=ridge)
    return x, residuals, s


def filtered_each(a: Any) -> Any:
    """The thresholds follow the matrices."""
    size = (abs(a) ** 2).mean((-2, -1)) ** 0.5
    filtered, s, _, noise = resla.svd_filter(
        a, (size > 1.2) * 1, 2, size / 3, atol=size / 2, full_output=True
    )
    return filtered, s, noise


def denoised(a: Any) -> Any:
    signal = 3 * (a[..., :, :1] + 2) * (a[..., :1, :] + 2)
    u, s, vh, _, discarded, noise = resla.svd_truncated(
        a + signal, 2, shrink=abs(a[..., 0, 0]), marchenko_pastur=True
    )
    return u, s, vh, discarded, noise


def listed(a: Any) -> Any:
    return tuple([x for factors in resla.svd_list([a, a[..., :2, :], a[..., 1:3, :]]) for x in factors])


def along_rows(function: Any, mode: str) -> Call:
    return lambda a: function(a, a[..., :1, :2] ** 2, mode, axes=-1)


def along_both(function: Any, mode: str) -> Call:
    return lambda a: function(a, a[..., :2, :3] ** 2, mode, axes=(-2, -1))


MATRIX_CALLS: dict[str, Call] = {
    "svd": lambda a: resla.svd(a, full_matrices=False),
    "svd-full": full_svd,
    "svd-hermitian": lambda a: resla.svd(symmetric(a), hermitian=True),
    "svdvals": resla.svdvals,
    "svd_truncated": lambda a: truncated(a, max_rank=2),
    "svd_truncated-rules": lambda a: truncated(a, rtol=0.3, max_discarded=0.1),
    "svd_truncated-each": denoised,
    "svd_lowrank": lambda a: resla.svd_lowrank(a, 1, oversampling=1, seed=5),
    "svd_list": listed,
    "eigh": lambda a: resla.eigh(symmetric(a), "U"),
    "eigh-largest": lambda a: resla.eigh(symmetric(a), largest=2),
    "eigvalsh": lambda a: resla.eigvalsh(symmetric(a), smallest=2),
    "eigh_power": lambda a: resla.eigh_power(gram(a), -0.5),
    "eigh_power-shifts": lambda a: resla.eigh_power(gram(a), 0.25, shift=0.1, relative_shift=0.2),
    "eigh_power-cutoff": lambda a: resla.eigh_power(gram(a), 2, rtol=0.2),
    "qr": resla.qr,
    "qr-complete": full_qr,
    "qr-r": lambda a: resla.qr(a, "r"),
    "pinv": resla.pinv,
    "pinv-cutoff": lambda a: resla.pinv(a, 0.4),
    "pinv-hermitian": lambda a: resla.pinv(symmetric(a), hermitian=True),
    "lstsq": fit,
    "lstsq-cutoff": lambda a: fit(a, 0.4),
    "lstsq-ridge": lambda a: fit(a, ridge=0.7),
    "polar": resla.polar,
    "polar-left": lambda a: resla.polar(a, "left"),
    "polar-alone": lambda a: resla.polar(a, compute_p=False),
    "nearest_rotation": lambda a: resla.nearest_rotation(square(a)),
    "svd_filter": lambda a: resla.svd_filter(a, 1, 1),
    "svd_filter-shrink": lambda a: resla.svd_filter(a, shrink=1.5),
    "svd_filter-each": filtered_each,
    "svd_rebuild": lambda a: resla.svd_rebuild(a[..., :3], abs(a[..., 0, :3]), a[..., :3, :], 1, None, 0.2),
    "pca": lambda a: resla.pca(a, 2),
}
SIGNAL_CALLS: dict[str, Call] = {
    "fft": lambda a: resla.fft.fft(a, 6),
    "ifft2": lambda a: resla.fft.ifft2(a, (2, 7), norm="ortho"),
    "rfft": lambda a: resla.fft.rfft(a.real, axis=-2, norm="forward"),
    "rfft2": lambda a: resla.fft.rfft2(a.real, (3, 4)),
    "irfft": lambda a: resla.fft.irfft(a, 5),
    "irfft2": resla.fft.irfft2,
    "hfft": resla.fft.hfft,
    "dct": lambda a: resla.fft.dct(a, n=6),
    "dstn": lambda a: resla.fft.dstn(a, 3, axes=(-2, -1), norm="forward"),
    "idctn": lambda a: resla.fft.idctn(a, axes=(-2, -1), norm="ortho"),
    "idst": lambda a: resla.fft.idst(a, 3, axis=-2, norm="ortho", orthogonalize=False),
    "fftshift": lambda a: resla.fft.fftshift(a, (-1, -2)),
    "convolve-full": along_rows(resla.convolve, "full"),
    "convolve-same": along_both(resla.convolve, "same"),
    "convolve-circular": along_both(resla.convolve, "circular"),
    "convolve-causal-mirror": lambda a: resla.convolve(
        a, a[..., :2, :3], "causal", axes=(-2, -1), boundary="mirror"
    ),
    "correlate-passed": lambda a: resla.correlate(
        a, a[..., :3, :1], "same", axes=-2, boundary="edge", passed=1
    ),
    "correlate-same": along_rows(resla.correlate, "same"),
    "correlate-valid": along_both(resla.correlate, "valid"),
    "correlate-circular": along_rows(resla.correlate, "circular"),
    "Filter": lambda a: resla.Filter(a[..., :1, :3], "same", axes=-1)(a),
}
CALLS = MATRIX_CALLS | SIGNAL_CALLS
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=list(CALLS))


def as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def loss_of(call: Call) -> Call:
    """A real number that depends on every result."""
    return lambda a: sum([(abs(x + 0.3) ** 2).sum() * (i + 1) for i, x in enumerate(as_tuple(call(a)))])
