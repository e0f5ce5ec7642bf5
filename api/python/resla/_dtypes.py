"""The four types, by the names that every array library shares, and promotion to them."""

REAL = {"float32": "float32", "float64": "float64", "complex64": "float32", "complex128": "float64"}
COMPLEX = {
    "float32": "complex64",
    "float64": "complex128",
    "complex64": "complex64",
    "complex128": "complex128",
}
EPSILON = {"float32": 2.0**-23, "float64": 2.0**-52, "complex64": 2.0**-23, "complex128": 2.0**-52}

_HALVES = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}


def is_whole(name: str) -> bool:
    return name.startswith(("bool", "int", "uint"))


def _promoted(name: str) -> str:
    if name in REAL:
        return name
    if name in _HALVES:
        return _HALVES[name]
    if is_whole(name):
        return "float64"
    raise TypeError(f"array type {name} is unsupported")


def common_type(first: str, *others: str) -> str:
    """The narrowest of the four that holds them all. Integers and booleans count as double."""
    common = _promoted(first)
    for other in others:
        name = _promoted(other)
        real = REAL[name] if REAL[common] == "float32" else "float64"
        common = real if REAL[name] == name and REAL[common] == common else COMPLEX[real]
    return common
