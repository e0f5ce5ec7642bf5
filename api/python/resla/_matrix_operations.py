"""The operations on batches of matrices. Each output has the batch axes, and then a matrix or a column."""

from collections.abc import Callable
from typing import NamedTuple

from resla._dtypes import REAL
from resla._operation import Operation, Output
from resla._place import Array, Place, Shape

OFF = -1.0  #: as a cut-off
ALL = -1  #: as a count

#: An svd_info as 32-bit words, and where its rank begins. Its share is the last double.
_INFO_WORDS, RANK_WORD = 6, 2


class MatrixOptions(NamedTuple):
    """svd_options, eigh_options and the C functions' own arguments, in the order that the extension reads."""

    method: str | None = None
    hermitian: bool = False
    upper: bool = False
    largest: bool = False
    first: int = 0
    number: int = ALL
    shrink: float = 0.0
    exponent: float = 0.0
    shift: float = 0.0
    relative_shift: float = 0.0
    atol: float = OFF
    rtol: float = OFF
    max_discarded: float = OFF
    seed: int = 0
    oversampling: int = 0
    iterations: int = 0
    ridge: float = 0.0
    marchenko_pastur: bool = False
    vectors: bool = True
    full: bool = False


def _number(o: MatrixOptions, k: int) -> int:
    return k if o.number == ALL else o.number


def _svd(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    *batch, m, n = a
    p = _number(o, min(m, n))
    s = (*batch, p), REAL[dtype]
    if not o.vectors:
        return [None, s, None]
    return [((*batch, m, m if o.full else p), dtype), s, ((*batch, n if o.full else p, n), dtype)]


def _truncated(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    return [*_svd(o, dtype, a), ((*a[:-2], _INFO_WORDS), "int32")]


def kept_triplets(o: MatrixOptions, a: Shape, firsts: Shape) -> int:
    """The leading triplets within which every matrix's band lies."""
    k = min(a[-2], a[-1])
    return k if firsts[-1] or o.number == ALL else min(o.first + o.number, k)


def _truncated_each(o: MatrixOptions, dtype: str, a: Shape, firsts: Shape, *_: Shape) -> list[Output]:
    *factors, info = _truncated(o._replace(number=kept_triplets(o, a, firsts)), dtype, a)
    return [*factors, ((*a[:-2], 1), REAL[dtype]) if o.marchenko_pastur else None, info]


def _filter_each(o: MatrixOptions, dtype: str, a: Shape, *_: Shape) -> list[Output]:
    """The matrices; with `full`, their values and their noise; and the info."""
    *batch, m, n = a
    found = [((*batch, length), REAL[dtype]) if o.full else None for length in (min(m, n), 1)]
    return [(tuple(a), dtype), *found, ((*batch, _INFO_WORDS), "int32")]


def _read_info(place: Place, outputs: list[Array]) -> list[Array]:
    """The rank and the share come before the noise, if there is one."""
    u, s, vh, *noise, info = [x for x in outputs if x is not None]
    discarded = place.convert(info.view(place.library.float64)[..., -1], place.type_name(s))
    with place.selected():
        return [u, s, vh, info[..., RANK_WORD] + 0, discarded + 0, *noise]


def _eigh(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    *batch, n, _ = a
    p = _number(o, n)
    return [((*batch, p), REAL[dtype]), ((*batch, n, p), dtype) if o.vectors else None]


def _qr(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    *batch, m, n = a
    inner = m if o.full else min(m, n)
    return [((*batch, m, inner), dtype) if o.vectors else None, ((*batch, inner, n), dtype)]


def _alike(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    return [(tuple(a), dtype)]


def _pinv(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    return [((*a[:-2], a[-1], a[-2]), dtype)]


def _lstsq(o: MatrixOptions, dtype: str, a: Shape, b: Shape) -> list[Output]:
    *batch, m, n = a
    return [
        ((*batch, n, b[-1]), dtype),
        ((*batch, 1, b[-1] if m > n or o.ridge else 0), REAL[dtype]),
        ((*batch, min(m, n)), REAL[dtype]),
        ((*batch, _INFO_WORDS), "int32"),
    ]


def _polar(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    return [(tuple(a), dtype), ((*a[:-2], a[-1], a[-1]), dtype) if o.full else None]


def _rebuild(o: MatrixOptions, dtype: str, u: Shape, s: Shape, vh: Shape) -> list[Output]:
    return [((*u[:-1], vh[-1]), dtype)]


def _pca(o: MatrixOptions, dtype: str, a: Shape) -> list[Output]:
    *batch, m, n = a
    p = _number(o, min(m, n))
    values = (*batch, p), REAL[dtype]
    return [((*batch, 1, n), dtype), ((*batch, p, n), dtype), ((*batch, m, p), dtype), values, values]


def _define(name: str, outputs: Callable[..., list[Output]], parameters: str, inputs: str = "a") -> Operation:
    finish = _read_info if outputs in (_truncated, _truncated_each) else None
    return Operation(
        name,
        inputs,
        MatrixOptions,
        outputs,
        native=lambda o: ("solve", (name, o)),
        parameters=parameters,
        finish=finish,
    )


SVD = _define("svd", _svd, "vectors full hermitian method")
TRUNCATED = _define("svd_truncated", _truncated, "number atol rtol max_discarded method")
LOWRANK = _define("svd_lowrank", _svd, "number oversampling iterations seed")
EIGH = _define("eigh", _eigh, "vectors upper number largest method")
POWER = _define("eigh_power", _alike, "exponent upper shift relative_shift atol rtol method")
QR = _define("qr", _qr, "vectors full method")
PINV = _define("pinv", _pinv, "hermitian atol rtol ridge method")
LSTSQ = _define("lstsq", _lstsq, "rtol ridge method", "a b")
POLAR = _define("polar", _polar, "full method")
ROTATION = _define("nearest_rotation", _alike, "method")
FILTER = _define("svd_filter", _alike, "first number shrink method")
#: After `a` comes an input for each of svd_thresholds: a column of one number, or of none to leave it to the options.
_EACH = "a firsts counts atols rtols max_discardeds shrinks"
_RULES = "first number atol rtol max_discarded shrink marchenko_pastur"
FILTER_EACH = _define("svd_filter_each", _filter_each, f"{_RULES} full method", _EACH)
TRUNCATED_EACH = _define("svd_truncated_each", _truncated_each, f"{_RULES} method", _EACH)
REBUILD = _define("svd_rebuild", _rebuild, "first number shrink", "u s vh")
PCA = _define("pca", _pca, "number max_discarded method")
