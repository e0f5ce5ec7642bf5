"""An operation is one call to the library, as a pure function of arrays that already have its type and batch.

The public functions check and prepare their arguments, and hand an operation to the arrays' place. That either
computes it, or gives it to PyTorch or JAX as an operator.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from resla._place import Array, Place, Shape

#: A shape and a type, or None for a result that is skipped.
Output: TypeAlias = tuple[Shape, str] | None

OPERATIONS: dict[str, "Operation"] = {}


class Operation:
    def __init__(
        self,
        name: str,
        inputs: str,
        options: type[Any],
        outputs: Callable[..., list[Output]],
        run: Callable[[Place, str, Any, list[Array]], None],
        parameters: str | None = None,
        finish: Callable[[Place, list[Array]], list[Array]] | None = None,
    ) -> None:
        """`options` is a named tuple, of which it reads the `parameters`, by default all.

        `outputs` takes those, the first input's type and each input's shape. `run` gets the inputs and then the
        outputs, and `finish` turns those into the results.
        """
        self.name, self.options, self.outputs, self.run, self.finish = name, options, outputs, run, finish
        self.inputs = inputs.split()
        self.parameters: list[str] = list(options._fields) if parameters is None else parameters.split()
        OPERATIONS[name] = self

    def allocate(self, place: Place, options: Any, arrays: Sequence[Array]) -> list[Array]:
        outputs = self.outputs(options, place.type_name(arrays[0]), *[a.shape for a in arrays])
        return [output and place.empty(*output) for output in outputs]

    def results(self, place: Place, outputs: list[Array]) -> list[Array]:
        return self.finish(place, outputs) if self.finish else [x for x in outputs if x is not None]

    def compute(self, place: Place, options: Any, arrays: Sequence[Array]) -> list[Array]:
        outputs = self.allocate(place, options, arrays)
        self.run(place, self.name, options, [*arrays, *outputs])
        return self.results(place, outputs)
