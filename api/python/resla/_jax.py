"""Resla inside JAX. An operation is a callback that XLA gives its own buffers and stream, so no data moves."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.buffer_callback import buffer_callback
from numpy.linalg import LinAlgError

from resla._contexts import unreported
from resla._derivatives import Point, composite_for, rule_for
from resla._lists import LIST
from resla._matrix_operations import TRUNCATED, TRUNCATED_EACH
from resla._operation import Operation
from resla._place import HOST, Array, Place, Shape
from resla._places import NUMPY
from resla._signal import CONVOLUTION
from resla._transforms import TRANSFORM

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class _BufferPlace(Place):
    library = jnp
    is_visitor = True

    def __init__(self, execution: Any, buffer: Any) -> None:
        kind, number = buffer.__dlpack_device__()
        if kind not in (_DLPACK_CPU, _DLPACK_CUDA):
            raise TypeError("the array is on neither the CPU nor a CUDA device")
        self.device, self._stream = (HOST, 0) if kind == _DLPACK_CPU else (number, int(execution.stream))

    def export(self, a: Array) -> object:
        return a.__dlpack__()

    def stream(self) -> int:
        return self._stream


def _fill(operation: Operation, options: Any, execution: Any, outputs: list[Any], *inputs: Any) -> None:
    try:
        operation.run(_BufferPlace(execution, inputs[0]), options, [*inputs, *outputs])
    except LinAlgError as error:  # As on a GPU, and as JAX does, the matrix's results are NaN.
        unreported.append(error)


def _call(operation: Operation, options: Any, *arrays: Array) -> list[Array]:
    outputs = operation.outputs(options, arrays[0].dtype.name, *[a.shape for a in arrays])
    shapes = [output and jax.ShapeDtypeStruct(*output) for output in outputs]
    callback = buffer_callback(partial(_fill, operation, options), shapes, vmap_method="broadcast_all")
    return operation.results(JAX, callback(*arrays))


def _jvp(operation: Operation, options: Any, arrays: Any, tangents: Any) -> tuple[list[Array], list[Array]]:
    composite = composite_for(operation, options)
    with JAX.exact():
        if composite:
            pair: tuple[list[Array], list[Array]] = jax.jvp(
                partial(composite, JAX, options), arrays, tangents
            )
            return pair
        results = _with_jvp(operation, options, *arrays)
        changes = rule_for(operation).forward(
            Point(JAX, options, arrays, results, [True] * len(arrays)), *tangents
        )
    whole = [jax.custom_derivatives.zero_from_primal(x) for x in results]
    return results, [zero if d is None else d for d, zero in zip(changes, whole, strict=True)]


def _vjp(operation: Operation, options: Any, arrays: Any, cotangents: list[Array]) -> tuple[Array, ...]:
    """JAX's cotangents are the conjugates of the rules'."""
    at = Point(JAX, options, arrays, (), [True] * len(arrays))
    return tuple(g.conj() for g in rule_for(operation).reverse(at, *[g.conj() for g in cotangents]))


_with_jvp = jax.custom_jvp(_call, nondiff_argnums=(0, 1))
_with_jvp.defjvp(_jvp)
#: For the operations whose forward rule is a callback too, which JAX cannot transpose.
_with_vjp = jax.custom_vjp(_call, nondiff_argnums=(0, 1))
_with_vjp.defvjp(lambda operation, options, *arrays: (_with_vjp(operation, options, *arrays), arrays), _vjp)


@partial(jax.jit, static_argnums=(0, 1))
def _compiled(operation: Operation, options: Any, *arrays: Array) -> list[Array]:
    call = _with_vjp if operation in (TRANSFORM, CONVOLUTION) else _with_jvp
    results: list[Array] = call(operation, options, *arrays)
    return results


class JaxPlace(Place):
    """JAX chooses the device only when it runs the program."""

    library = jnp

    def __str__(self) -> str:
        return "JAX"

    def type_name(self, a: Array) -> str:
        return str(a.dtype.name)

    def convert(self, a: Array, dtype: str) -> Array:
        """Unless JAX has 64-bit types, integers become single precision."""
        return a.astype(jax.dtypes.canonicalize_dtype(dtype))

    def is_plain(self, *arrays: Array) -> bool:
        return False

    def is_concrete(self, a: Array) -> bool:
        return False

    def apply(self, operation: Operation, options: Any, *arrays: Array) -> list[Array]:
        # These need double precision, or buffers of their own, beside the call.
        composite = (
            composite_for(operation, options) if operation in (TRUNCATED, TRUNCATED_EACH, LIST) else None
        )
        results: list[Array] = (
            composite(self, options, *arrays) if composite else _compiled(operation, options, *arrays)
        )
        return results

    def padded(self, a: Array, shape: Shape, before: Shape) -> Array:
        return jnp.pad(
            a, [(first, new - old - first) for first, new, old in zip(before, shape, a.shape, strict=True)]
        )

    # ---- For derivatives ----

    def exact(self) -> AbstractContextManager[object]:
        block: AbstractContextManager[object] = jax.default_matmul_precision("highest")
        return block

    def detach(self, a: Array) -> Array:
        return jax.lax.stop_gradient(a)

    def quotient(self, tangent: Array, divisor: Array) -> Array:
        return jax.lax.custom_linear_solve(
            lambda x: x * divisor,
            tangent,
            solve=lambda _, d: d / divisor,
            transpose_solve=lambda _, g: g / jnp.where(g == 0, 1, divisor),
        )

    def over_triangle(self, b: Array, triangle: Array, upper: bool) -> Array:
        return jax.lax.linalg.triangular_solve(triangle, b, lower=not upper)

    def wide(self) -> Place:
        return NUMPY


JAX = JaxPlace()
