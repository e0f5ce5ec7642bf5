"""Resla in the place of PyTorch's own factorisations.

Each stand-in has PyTorch's signature, and returns None for a call that is PyTorch's to serve or to refuse.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

import resla
from resla._dtypes import EPSILON
from resla._place import Array
from resla._places import join_torch
from resla._torch.place import place_of

_TYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)
DEVICE_TYPES = ["cuda"]


def _serves(a: Array, *unset: object) -> bool:
    return (
        isinstance(a, torch.Tensor)
        and a.device.type in DEVICE_TYPES
        and a.dtype in _TYPES
        and a.layout == torch.strided
        and not a.is_nested
        and not hasattr(a, "placements")  # of a DTensor
        and a.ndim >= 2
        and all(value is None for value in unset)
    )


def _is_square(a: Array, triangle: object = "L") -> bool:
    return a.shape[-1] == a.shape[-2] and triangle in ("L", "U", "l", "u")


def _svd(A: Array, full_matrices: bool = True, *, driver: str | None = None, out: Any = None) -> Any:
    if _serves(A, driver, out) and isinstance(full_matrices, bool):
        return torch.return_types.linalg_svd(tuple(resla.svd(A, full_matrices)))
    return None


def _svdvals(A: Array, *, driver: str | None = None, out: Any = None) -> Any:
    return resla.svdvals(A) if _serves(A, driver, out) else None


def _eigh(input: Array, UPLO: Any = "L", *, out: Any = None) -> Any:
    if _serves(input, out) and _is_square(input, UPLO):
        return torch.return_types.linalg_eigh(tuple(resla.eigh(input, UPLO)))
    return None


def _eigvalsh(input: Array, UPLO: Any = "L", *, out: Any = None) -> Any:
    return resla.eigvalsh(input, UPLO) if _serves(input, out) and _is_square(input, UPLO) else None


def _qr(A: Array, mode: Any = "reduced", *, out: Any = None) -> Any:
    if not _serves(A, out) or mode not in ("reduced", "complete", "r"):
        return None
    return torch.return_types.linalg_qr(
        (A.new_empty(0), resla.qr(A, "r")) if mode == "r" else tuple(resla.qr(A, mode))
    )


def _is_cutoff(value: object) -> bool:
    return value is None or (isinstance(value, int | float) and value >= 0)


def _pinv(
    input: Array,
    rcond: Any = None,
    hermitian: bool = False,
    *,
    atol: Any = None,
    rtol: Any = None,
    out: Any = None,
) -> Any:
    if not _serves(input, out) or not isinstance(hermitian, bool) or (hermitian and not _is_square(input)):
        return None
    if not all(map(_is_cutoff, (rcond, atol, rtol))) or (rcond is not None and (atol, rtol) != (None, None)):
        return None
    if rcond is None and rtol is None:
        rtol = 0.0 if atol else max(input.shape[-2:]) * EPSILON[place_of(input).type_name(input)]
    return resla.pinv(input, hermitian=hermitian, rtol=rtol if rcond is None else rcond, atol=atol)


def _svd_lowrank(A: Array, q: int | None = 6, niter: int | None = 2, M: Array | None = None) -> Any:
    q, niter = 6 if q is None else q, 2 if niter is None else niter
    if (
        not _serves(A)
        or not isinstance(q, int)
        or not isinstance(niter, int)
        or q < 0
        or not 0 <= niter <= 1000
    ):
        return None
    if M is not None and not (
        isinstance(M, torch.Tensor) and (M.dtype, M.device, M.layout) == (A.dtype, A.device, A.layout)
    ):
        return None
    a = A if M is None else A - M.broadcast_to(A.shape)
    u, s, vh = resla.svd_lowrank(a, min(q, *A.shape[-2:]), power_iterations=niter)
    return u, s, vh.mH.resolve_conj()


def _instead_of(original: Callable[..., Any], stand_in: Any) -> Callable[..., Any]:
    code = stand_in.__code__
    positional = code.co_varnames[: code.co_argcount]
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @functools.wraps(original)
    def patched(*arguments: Any, **keywords: Any) -> Any:
        fits = (
            (len(arguments) > 0 or positional[0] in keywords)
            and len(arguments) <= len(positional)
            and all(name in names[len(arguments) :] for name in keywords)
        )
        result = stand_in(*arguments, **keywords) if fits else None
        return original(*arguments, **keywords) if result is None else result

    return patched


_STAND_INS = [
    (torch.linalg, "svd", _svd),
    (torch.linalg, "svdvals", _svdvals),
    (torch.linalg, "eigh", _eigh),
    (torch.linalg, "eigvalsh", _eigvalsh),
    (torch.linalg, "qr", _qr),
    (torch.linalg, "pinv", _pinv),
    (torch, "svd_lowrank", _svd_lowrank),
]
_SWAPS = [
    (module, name, getattr(module, name), _instead_of(getattr(module, name), own))
    for module, name, own in _STAND_INS
]
_active: set["Patch"] = set()

for _module, _name, _, _patched in _SWAPS:
    if _module is torch.linalg:  # TorchScript keeps PyTorch's own.
        torch.jit._builtins._register_builtin(_patched, f"aten::linalg_{_name}")


def _update() -> None:
    for module, name, original, patched in _SWAPS:
        setattr(module, name, patched if _active else original)


class Patch:
    """What patch_torch() has done. PyTorch has its own functions back once every patch is undone."""

    def __init__(self) -> None:
        join_torch()
        _active.add(self)
        _update()

    def undo(self) -> None:
        _active.discard(self)
        _update()

    def __enter__(self) -> "Patch":  # noqa: PYI034
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()
