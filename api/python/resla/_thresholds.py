"""The thresholds of a filter or a truncation: each a number for the whole batch, or an array with one for each matrix."""

from typing import TypeAlias

from resla._dtypes import REAL, common_type
from resla._matrices import Matrices, as_cutoff, as_number, as_real
from resla._matrix_operations import MatrixOptions
from resla._place import Array
from resla._places import NUMPY, place_of

#: A number, an array or None.
Threshold: TypeAlias = Array

_COUNTS = ("first", "count", "max_rank")


def _is_array(job: Matrices, name: str, given: Threshold) -> bool:
    """One number in another place is read now. So is a max_rank that can be, since it sets the results' shapes."""
    if isinstance(given, list | tuple):
        return True
    if not hasattr(given, "shape"):
        return False
    place = place_of(given)
    if place.library is not job.place.library or place.device != job.place.device:
        return any(length != 1 for length in given.shape)
    return given.ndim > 0 or not (place is NUMPY or (name == "max_rank" and place.is_concrete(given)))


def _as_column(job: Matrices, name: str, given: Threshold) -> Array:
    place = place_of(given)
    if place.library is not job.place.library or place.device != job.place.device:
        raise TypeError(f"{name} must be one number, or an array in a's place: {job.place}, not {place}")
    x = place.adopt(given)
    dtype = place.type_name(x)
    if dtype.startswith(("int", "uint")):
        dtype = "int32" if dtype == "int32" else "int64"
    elif name not in _COUNTS and "float" in dtype and dtype != "float128":
        dtype = REAL[common_type(dtype)]
    else:
        raise TypeError(
            f"{name} is an array of {dtype}; it must have "
            + ("integers" if name in _COUNTS else "real numbers")
        )
    ends = zip(x.shape[::-1], job.batch[::-1], strict=False)
    if x.ndim > len(job.batch) or any(length != 1 and length != wanted for length, wanted in ends):
        raise ValueError(
            f"{name} has the shape {tuple(x.shape)}, which does not broadcast to the batch, {job.batch}"
        )
    return place.library.broadcast_to(place.convert(x, dtype)[..., None], (*job.batch, 1))


def no_arrays(job: Matrices) -> list[Array]:
    """The inputs that leave every threshold to the options."""
    return [job.a[..., :0, :0].real.reshape((*job.batch, 0))] * 6


def read_thresholds(
    job: Matrices, options: MatrixOptions, given: dict[str, Threshold]
) -> tuple[MatrixOptions, list[Array]]:
    """The options with the numbers, and the inputs for the arrays if there are any.

    `given` is in the order of svd_thresholds.
    """
    columns = {name: _as_column(job, name, x) for name, x in given.items() if _is_array(job, name, x)}
    first, count, atol, rtol, max_discarded, shrink = [
        None if name in columns else x for name, x in given.items()
    ]
    options = options._replace(
        first=0 if first is None else as_number("first", first),
        number=as_number("count" if "count" in given else "max_rank", count),
        atol=as_cutoff(atol),
        rtol=as_cutoff(rtol),
        max_discarded=as_cutoff(max_discarded),
        shrink=0.0 if shrink is None else as_real("shrink", shrink),
    )
    if not columns:
        return options, []
    return options, [columns.get(name, none) for name, none in zip(given, no_arrays(job), strict=True)]
