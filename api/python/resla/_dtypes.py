"""The four types, by the names that NumPy, PyTorch and CuPy share, and promotion to them."""

from functools import cache

REAL = {"float32": "float32", "float64": "float64", "complex64": "float32", "complex128": "float64"}
COMPLEX = {
    "float32": "complex64",
    "float64": "complex128",
    "complex64": "complex64",
    "complex128": "complex128",
}


def _name(dtype: object) -> str:
    # NumPy's types have a name, which leaves out the byte order. PyTorch's only print theirs.
    return getattr(dtype, "name", None) or str(dtype).removeprefix("torch.")


@cache
def is_whole(dtype: object) -> bool:
    return _name(dtype).startswith(("bool", "int", "uint"))


def _promoted(dtype: object, widen_halves: bool) -> str:
    name = _name(dtype)
    if name in REAL:
        return name
    if is_whole(dtype):
        return "float64"
    if widen_halves and name in ("float16", "bfloat16"):
        return "float32"
    raise TypeError(f"array type {name} is unsupported")


@cache
def common_type(*dtypes: object, widen_halves: bool = False) -> str:
    """The narrowest of the four that holds them all. Integers and booleans count as double."""
    names = [_promoted(dtype, widen_halves) for dtype in dtypes]
    real = "float64" if any(REAL[name] == "float64" for name in names) else "float32"
    return real if all(REAL[name] == name for name in names) else COMPLEX[real]
