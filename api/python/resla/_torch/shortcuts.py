"""Repeating a call on a plain tensor without the checks, which cost more than a small solve.

What a public function does depends only on its tensor's shape, type and device, and on its other arguments. So
if that was one call to the library, on the tensor itself and with results as they were allocated, it is kept.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import torch

from resla._contexts import session_for
from resla._operation import NativeCall
from resla._place import Array, Shape
from resla._torch.place import ORDINARY, TorchPlace, is_transformed, place_of, watching

_MAX_KEPT = 4096
_SIMPLE = (type(None), bool, int, float, str)

# Inductor's allocators, which take a third of torch.empty's time. The second uses the current device.
_ALLOCATORS = {
    "cpu": torch._C._dynamo.guards._empty_strided_cpu,
    "cuda": torch._C._dynamo.guards._empty_strided_cuda,
}
_export = torch._C._to_dlpack


class _Shortcut(NamedTuple):
    place: TorchPlace
    allocate: Callable[..., Array]
    outputs: list[tuple[Shape, Shape, Any] | None]
    native: NativeCall
    result_type: type[tuple[Array, ...]] | None


_kept: dict[Hashable, _Shortcut | None] = {}


def _is_simple(value: object) -> bool:
    return all(map(_is_simple, value)) if isinstance(value, tuple) else isinstance(value, _SIMPLE)


def _shortcut_for(a: Array, result: Any, calls: list[Any]) -> _Shortcut | None:
    if len(calls) != 1:
        return None
    operation, options, arrays, outputs = calls[0]
    made, returned = [x for x in outputs if x is not None], result if isinstance(result, tuple) else [result]
    if operation.native is None or list(map(id, [*arrays, *made])) != list(map(id, [a, *returned])):
        return None
    layouts = [None if x is None else (tuple(x.shape), x.stride(), x.dtype) for x in outputs]
    result_type = type(result) if isinstance(result, tuple) else None
    return _Shortcut(place_of(a), _ALLOCATORS[a.device.type], layouts, operation.native(options), result_type)


def _learn(key: tuple[Any, ...], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    with watching() as calls:
        result = key[0](*arguments, **keywords)
    if _is_simple(key[-2:]):
        if len(_kept) == _MAX_KEPT:
            _kept.clear()
        _kept[key] = _shortcut_for(arguments[0], result, calls)
    return result


def call(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    a = arguments[0]
    if (
        type(a) not in ORDINARY
        or is_transformed()
        or (a.requires_grad and torch.is_grad_enabled())
        or a.layout is not torch.strided
        or a.is_nested
        or a.is_conj()
        or a.is_neg()
    ):
        return function(*arguments, **keywords)
    key = function, a.shape, a.dtype, a.device, arguments[1:], tuple(keywords.items())
    try:
        shortcut = _kept.get(key)
        is_new = shortcut is None and key not in _kept
    except TypeError:  # An argument is a list.
        shortcut, is_new = None, False
    if is_new:
        return _learn(key, arguments, keywords)
    if shortcut is None or (a.is_cuda and shortcut.place.device != torch._C._cuda_getDevice()):
        return function(*arguments, **keywords)
    place, allocate, outputs, native, result_type = shortcut
    results, capsules = [], [_export(a)]
    for layout in outputs:
        if layout:
            results.append(x := allocate(*layout))
        capsules.append(_export(x) if layout else None)
    session_for(place).call(place, id(shortcut), native[0], tuple(capsules), *native[1])
    return tuple.__new__(result_type, results) if result_type else results[0]
