"""An operation is one call to the library, as a pure function of arrays that already have its type and batch.

The public functions check and prepare their arguments, and hand an operation to the arrays' place. That either
computes it, or gives it to PyTorch or JAX as an operator.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from resla._contexts import session_for
from resla._place import Array, Place, Shape

#: A shape and a type, or None for a result that is skipped.
Output: TypeAlias = tuple[Shape, str] | None

#: A method of the context, and its arguments after the operands.
NativeCall: TypeAlias = tuple[str, tuple[Any, ...]]

OPERATIONS: dict[str, "Operation"] = {}


class Operation:
    def __init__(
        self,
        name: str,
        inputs: str,
        options: type[Any],
        outputs: Callable[..., list[Output]],
        *,
        native: Callable[[Any], NativeCall] | None = None,
        run: Callable[[Place, Any, list[Array]], None] | None = None,
        parameters: str | None = None,
        finish: Callable[[Place, list[Array]], list[Array]] | None = None,
    ) -> None:
        """`options` is a named tuple, of which it reads the `parameters`, by default all.

        `outputs` takes those, the first input's type and each input's shape. One `native` call fills them, or
        else `run` does. `finish` turns them into the results.
        """
        self.name, self.options, self.outputs = name, options, outputs
        self.native, self._run, self.finish = native, run, finish
        self.inputs = inputs.split()
        self.parameters: list[str] = list(options._fields) if parameters is None else parameters.split()
        OPERATIONS[name] = self

    def allocate(self, place: Place, options: Any, arrays: Sequence[Array]) -> list[Array]:
        outputs = self.outputs(options, place.type_name(arrays[0]), *[a.shape for a in arrays])
        return [output and place.empty(*output) for output in outputs]

    def results(self, place: Place, outputs: list[Array]) -> list[Array]:
        return self.finish(place, outputs) if self.finish else [x for x in outputs if x is not None]

    def run(self, place: Place, options: Any, operands: list[Array]) -> None:
        """On the inputs, and then the outputs."""
        if self._run:
            self._run(place, options, operands)
        elif self.native:
            method, arguments = self.native(options)
            capsules = tuple([None if x is None else place.export(x) for x in operands])
            kind = self, operands[0].dtype, *[None if x is None else x.shape for x in operands]
            session_for(place).call(place, kind, method, capsules, *arguments)

    def fill(self, place: Place, options: Any, arrays: Sequence[Array]) -> list[Array]:
        outputs = self.allocate(place, options, arrays)
        self.run(place, options, [*arrays, *outputs])
        return outputs

    def compute(self, place: Place, options: Any, arrays: Sequence[Array]) -> list[Array]:
        return self.results(place, self.fill(place, options, arrays))
