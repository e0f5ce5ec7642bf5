from collections.abc import Callable
from typing import Any, TypeAlias

# Operands are DLPack capsules, and streams and plans are addresses. On a GPU the callback lends workspace, and on
# the host it hears of progress.
_Callback: TypeAlias = Callable[[int], tuple[int, object]] | Callable[[float], object] | None
_Operands: TypeAlias = tuple[object, ...]
_Options: TypeAlias = tuple[Any, ...]

class Context:
    def __init__(self, device: int, memory_limit: int, devices: tuple[int, ...], /) -> None: ...
    def solve(
        self, stream: int, callback: _Callback, operands: _Operands, routine: str, options: _Options, /
    ) -> None: ...
    def plan_list(
        self,
        stream: int,
        callback: _Callback,
        packed: _Operands,
        shapes: tuple[tuple[int, ...], ...],
        method: str | None,
        /,
    ) -> int: ...
    def solve_list(self, stream: int, callback: _Callback, plan: int, /) -> None: ...
    def destroy_list(self, plan: int, /) -> None: ...
    def transform(
        self,
        stream: int,
        callback: _Callback,
        operands: _Operands,
        axes: tuple[int, ...],
        inverse: bool,
        norm: int,
        basis: int,
        type: int,
        orthogonal: bool,
        /,
    ) -> None: ...
    def convolve(
        self, stream: int, callback: _Callback, operands: _Operands, options: _Options, /
    ) -> None: ...
    def plan_filter(
        self, stream: int, callback: _Callback, operands: _Operands, options: _Options, /
    ) -> int: ...
    def filter(self, stream: int, callback: _Callback, plan: int, a: object, out: object, /) -> None: ...
    def destroy_filter(self, plan: int, /) -> None: ...
    def synchronize(self, stream: int, /) -> None: ...
    def begin_region(self, name: str, /) -> None: ...
    def end_region(self) -> tuple[bytes, str]: ...
    def describe(self) -> str: ...
    def memory(self) -> tuple[int, int]: ...
