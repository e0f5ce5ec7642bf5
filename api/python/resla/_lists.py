"""SVDs of unequal shapes in one call.

The library's plan for a list is bound to its addresses. So the entries are packed end to end, and pass through
buffers that are kept with the plan. Then a later call on the same shapes is silent.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, overload

from numpy.linalg import LinAlgError

from resla._contexts import session_for
from resla._dtypes import REAL, common_type
from resla._linalg import SVDResult
from resla._matrix_operations import SVD, MatrixOptions
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape
from resla._places import locate
from resla._session import KeptPlan

_KEPT_LISTS = 4  # by each thread, for each device


class ListOptions(NamedTuple):
    shapes: tuple[int, ...]  #: each entry's batch, rows and columns
    vectors: bool
    method: str | None

    def entries(self) -> list[Shape]:
        return [self.shapes[i : i + 3] for i in range(0, len(self.shapes), 3)]


def _factor_shapes(a: Shape) -> tuple[Shape, Shape, Shape]:
    *batch, m, n = a
    k = min(m, n)
    return (*batch, m, k), (*batch, k), (*batch, k, n)


def _unpack(place: Place, packed: Array, shapes: Sequence[Shape]) -> list[Array]:
    parts = place.split(packed, [math.prod(shape) for shape in shapes])
    return [part.reshape((*packed.shape[:-1], *shape)) for part, shape in zip(parts, shapes, strict=True)]


def _outputs(o: ListOptions, dtype: str, packed: Shape) -> list[Output]:
    factors = [_factor_shapes(entry) for entry in o.entries()]
    u, s, vh = [(*packed[:-1], sum([math.prod(shapes[i]) for shapes in factors])) for i in range(3)]
    return [(u, dtype) if o.vectors else None, (s, REAL[dtype]), (vh, dtype) if o.vectors else None]


def solve_by_shape(place: Place, o: ListOptions, packed: Array) -> list[Array]:
    """The same results from a batch for each shape, which needs no plan of its own."""
    shapes, outer = o.entries(), tuple(packed.shape[:-1])
    entries = _unpack(place, packed, shapes)
    alike: dict[Shape, list[int]] = {}
    for i, shape in enumerate(shapes):
        alike.setdefault(tuple(map(int, shape)), []).append(i)
    solved: dict[int, list[Array]] = {}
    for shape, members in alike.items():
        stack = place.joined([entries[i].reshape((*outer, math.prod(shape))) for i in members])
        stack = stack.reshape((*outer, len(members), *shape))
        factors = place.apply(SVD, MatrixOptions(o.method, vectors=o.vectors), stack)
        flat = [x.reshape((*outer, len(members), math.prod(x.shape[len(outer) + 1 :]))) for x in factors]
        solved.update({i: [x[..., turn, :] for x in flat] for turn, i in enumerate(members)})
    return [place.joined(parts) for parts in zip(*[solved[i] for i in range(len(shapes))], strict=True)]


def _run(place: Place, o: ListOptions, operands: list[Array]) -> None:
    packed, outputs = operands[0], [x for x in operands[1:] if x is not None]
    session = session_for(place)
    key = place.library.__name__, place.stream(), place.type_name(packed), o

    def make() -> KeptPlan:
        buffers = [None if x is None else place.lasting(x.shape, place.type_name(x)) for x in operands]
        capsules = tuple([None if x is None else place.export(x) for x in buffers])
        handle = session.call(place, object(), "plan_list", capsules, tuple(o.entries()), o.method)
        return KeptPlan(handle, lambda: True, [x for x in buffers if x is not None])

    with session.lock, place.selected():
        # A graph cannot share the buffers.
        if packed.ndim > 1 or place.is_capturing():
            results = solve_by_shape(place, o, packed)
        else:
            plan = session.plan("list", key, _KEPT_LISTS, make)
            plan.buffers[0][...] = packed
            session.call(place, LIST, "solve_list", plan.handle)
            results = plan.buffers[1:]
        for output, result in zip(outputs, results, strict=True):
            output[...] = result


LIST = Operation("svd_list", "packed", ListOptions, _outputs, run=_run)


@overload
def svd_list(
    arrays: Iterable[Array], compute_uv: Literal[True] = ..., *, method: str | None = ...
) -> list[SVDResult]: ...
@overload
def svd_list(arrays: Iterable[Array], compute_uv: bool = ..., *, method: str | None = ...) -> list[Array]: ...
def svd_list(arrays: Iterable[Array], compute_uv: bool = True, *, method: str | None = None) -> list[Array]:
    """The thin SVD of each array, or its values alone. Each has its own shape, and may be a batch.

    Many small matrices are far faster this way than one by one. All get their common type.
    """
    given = list(arrays)
    if not given:
        return []
    place, given = locate(*given)
    shapes = [tuple(a.shape) for a in given]
    for i, shape in enumerate(shapes):
        if len(shape) < 2:
            raise LinAlgError(f"entry {i} is {len(shape)}-dimensional; it must be at least two-dimensional")
    dtype = common_type(*[place.type_name(a) for a in given])
    with place.selected():
        packed = place.joined([place.convert(a, dtype).reshape(-1) for a in given])
    sizes = tuple([size for shape in shapes for size in (math.prod(shape[:-2]), shape[-2], shape[-1])])
    results = place.apply(LIST, ListOptions(sizes, bool(compute_uv), method), packed)
    factors = [_factor_shapes(shape) for shape in shapes]
    if not compute_uv:
        return _unpack(place, results[0], [s for _, s, _ in factors])
    u, s, vh = [_unpack(place, results[i], [shapes[i] for shapes in factors]) for i in range(3)]
    return [SVDResult(*triplets) for triplets in zip(u, s, vh, strict=True)]
