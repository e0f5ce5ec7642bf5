"""Each operation as an operator in torch.ops.resla, with its shapes, its rule for vmap and its derivatives.

torch.library.register_autograd gives neither forward mode nor torch.func's transforms. So each operator has an
Autograd kernel of its own, which like PyTorch's records one level and passes the call down.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_type_hints

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from resla._derivatives import Point, composite_for, rule_for
from resla._operation import OPERATIONS, Operation
from resla._place import Array
from resla._signal import CONVOLUTION
from resla._torch.place import place_of
from resla._transforms import TRANSFORM

__all__ = ["place_of"]

_SCHEMA_TYPES = {
    bool: "bool",
    int: "SymInt",
    float: "float",
    str: "str",
    str | None: "str?",
    tuple[int, ...]: "SymInt[]",
}
#: These take cotangents, which torch.autograd.functional batches only through an operator with one result.
_LINEAR = (TRANSFORM, CONVOLUTION)

_library = torch.library.Library("resla", "DEF")


def _split(operation: Operation, arguments: Sequence[Any]) -> tuple[Sequence[Array], Any]:
    """The tensors and the options."""
    count = len(operation.inputs)
    values = [tuple(value) if isinstance(value, list) else value for value in arguments[count:]]
    return arguments[:count], operation.options(**dict(zip(operation.parameters, values, strict=True)))


def _returned(operation: Operation, results: Sequence[Array]) -> Any:
    return results[0] if operation in _LINEAR else list(results)


def _compute(operation: Operation, *arguments: Any) -> Any:
    arrays, options = _split(operation, arguments)
    return _returned(operation, operation.compute(place_of(arrays[0]), options, arrays))


def _outline(operation: Operation, *arguments: Any) -> Any:
    arrays, options = _split(operation, arguments)
    place = place_of(arrays[0])
    return _returned(operation, operation.results(place, operation.allocate(place, options, arrays)))


def _map(operation: Operation, info: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
    """The mapped axis becomes the first batch axis."""
    arrays, options = _split(operation, arguments)
    batched = [
        a.movedim(axis, 0)
        if axis is not None
        else a[None]
        if name == "taps"
        else a.expand(info.batch_size, *a.shape)
        for name, a, axis in zip(operation.inputs, arrays, axes, strict=False)
    ]
    results = place_of(arrays[0]).dispatch(operation, options, *batched)
    return _returned(operation, results), _returned(operation, [0] * len(results))


def _below_autograd(operation: Operation, keys: Any, *arguments: Any) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        return getattr(torch.ops.resla, operation.name).default.redispatch(
            keys & torch._C._after_autograd_keyset, *arguments
        )


def _forward(operation: Operation, context: Any, rest: Sequence[Any], *arrays: Array) -> tuple[Array, ...]:
    keys, options, parameters = rest
    # The outer levels of torch.func are below this one.
    with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
        returned = _below_autograd(operation, keys, *arrays, *parameters)
    results = (returned,) if operation in _LINEAR else tuple(returned)
    rule = rule_for(operation)
    kept = [
        *(arrays if rule.needs_inputs else [None] * len(arrays)),
        *(results if rule.needs_results else ()),
    ]
    context.save_for_backward(*kept)
    context.save_for_forward(*kept)
    context.set_materialize_grads(False)
    context.place, context.options = place_of(arrays[0]), options
    context.inputs = [(a.shape, a.dtype, a.device) for a in arrays]
    return results


def _point(context: Any, wanted: Sequence[bool]) -> Point:
    saved, count = context.saved_tensors, len(context.inputs)
    return Point(context.place, context.options, saved[:count], saved[count:], wanted)


def _backward(operation: Operation, context: Any, *cotangents: Array) -> tuple[Array, ...]:
    if all(g is None for g in cotangents):
        return (None,) * (1 + len(context.inputs))
    with context.place.exact():
        return None, *rule_for(operation).reverse(_point(context, context.needs_input_grad[1:]), *cotangents)


def _jvp(operation: Operation, context: Any, _: None, *tangents: Array) -> tuple[Array, ...]:
    filled = [
        torch.zeros(shape, dtype=dtype, device=device) if d is None else d
        for d, (shape, dtype, device) in zip(tangents, context.inputs, strict=True)
    ]
    # The outer levels may have tangents too, but this one must not be differentiated again.
    with context.place.exact(), forward_ad._set_fwd_grad_enabled(True):
        at = _point(context, [True] * len(tangents))
        primals = [None if a is None else forward_ad.unpack_dual(a, level=0).primal for a in at.inputs]
        return tuple(rule_for(operation).forward(at._replace(inputs=primals), *filled))


def _is_differentiated(a: Array) -> bool:
    return bool(
        (a.requires_grad and torch.is_grad_enabled())
        or forward_ad.unpack_dual(a, level=0).tangent is not None
    )


def _differentiate(operation: Operation, function: Any, keys: Any, *arguments: Any) -> Any:
    arrays, options = _split(operation, arguments)
    if not any(map(_is_differentiated, arrays)):
        return _below_autograd(operation, keys, *arguments)
    composite = composite_for(operation, options)
    if composite:
        place = place_of(arrays[0])
        with place.exact():
            # Tracers have been told of results that are contiguous.
            return [x.contiguous() for x in composite(place, options, *arrays)]
    with enable_single_level_autograd_function():
        return _returned(operation, function.apply((keys, options, arguments[len(arrays) :]), *arrays))


def _register(operation: Operation) -> None:
    name, types = operation.name, get_type_hints(operation.options)
    arguments = [f"Tensor {a}" for a in operation.inputs] + [
        f"{_SCHEMA_TYPES[types[p]]} {p}" for p in operation.parameters
    ]
    schema = f"{name}({', '.join(arguments)}) -> {'Tensor' if operation in _LINEAR else 'Tensor[]'}"
    _library.define(schema, tags=[torch.Tag.pt2_compliant_tag])
    methods = {"forward": _forward, "backward": _backward, "jvp": _jvp}
    function = type(
        f"Resla{name.title().replace('_', '')}",
        (torch.autograd.function._SingleLevelFunction,),
        {method: staticmethod(partial(body, operation)) for method, body in methods.items()},
    )
    for key in ("CPU", "CUDA"):
        _library.impl(name, partial(_compute, operation), key)
    _library.impl(name, partial(_differentiate, operation, function), "Autograd", with_keyset=True)
    torch.library.register_fake(f"resla::{name}", partial(_outline, operation), lib=_library)
    torch.library.register_vmap(f"resla::{name}", partial(_map, operation), lib=_library)


for _operation in OPERATIONS.values():
    _register(_operation)
