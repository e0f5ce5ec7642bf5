"""The exception for each resla_status."""

from typing import NoReturn

from numpy.linalg import LinAlgError


class UnavailableError(RuntimeError):
    """Transfers could not be counted. The message says why."""


_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,  # RESLA_ERROR_ARGUMENT
    2: NotImplementedError,  # RESLA_ERROR_UNSUPPORTED
    3: MemoryError,  # RESLA_ERROR_MEMORY
    6: LinAlgError,  # RESLA_ERROR_NOT_FINITE
    7: LinAlgError,  # RESLA_ERROR_NO_CONVERGENCE
    8: LinAlgError,  # RESLA_ERROR_OVERFLOW
    11: UnavailableError,  # RESLA_ERROR_UNAVAILABLE
    13: LinAlgError,  # RESLA_ERROR_INDEFINITE
}


def fail(status: int, message: bytes) -> NoReturn:
    """Called by the extension."""
    raise _EXCEPTIONS.get(status, RuntimeError)(message.decode(errors="replace"))
