# Operands are DLPack capsules, and streams are handles.
class Context:
    def __init__(self, device: int, /) -> None: ...
    def solve(
        self,
        stream: int,
        routine: str,
        operands: tuple[object, ...],
        cutoff: float,
        first: int,
        count: int,
        shrink: float,
        eigh: tuple[int, float, float, float, float, float],
        /,
    ) -> None: ...
    def transform(
        self, stream: int, a: object, out: object, axes: tuple[int, ...], inverse: bool, norm: int, /
    ) -> None: ...
    def convolve(
        self,
        stream: int,
        a: object,
        taps: object,
        out: object,
        axes: tuple[int, ...],
        mode: int,
        correlate: bool,
        integers: bool,
        method: str,
        /,
    ) -> None: ...
    def synchronize(self, stream: int, /) -> None: ...
    def begin_region(self, name: str, /) -> None: ...
    def end_region(self) -> tuple[bytes, str]: ...
    def describe(self) -> str: ...
