"""Each thread's contexts: one for host arrays, and one for each GPU."""

import os
import threading
import weakref
from collections import deque
from typing import TYPE_CHECKING, TypeAlias

from numpy.linalg import LinAlgError

from resla._places import HOST, NUMPY, Place

if TYPE_CHECKING:
    from resla._native import Context

# Each with the place of its last call, whose library knows the current stream.
_ByDevice: TypeAlias = "dict[int, tuple[Context, Place]]"

_PER_THREAD_STREAM = 2  # cudaStreamPerThread

# The latest error that was still in a context when it was freed.
_unreported: deque[Exception] = deque(maxlen=1)


def _retire(by_device: _ByDevice) -> None:
    while by_device:
        device, (context, _) = by_device.popitem()
        try:
            if device != HOST:  # Its streams may be gone, but any other follows the context's work.
                context.synchronize(_PER_THREAD_STREAM)
        except (LinAlgError, RuntimeError) as error:
            _unreported.append(type(error)(f"{error} (left by a thread that ended or called release)"))


class _Lifetime:
    """Dies with the thread whose local data holds it."""


class _Contexts(threading.local):
    def __init__(self) -> None:
        self.by_device: _ByDevice = {}
        self.lifetime = _Lifetime()
        weakref.finalize(self.lifetime, _retire, self.by_device).atexit = False


_own = _Contexts()


def _create(device: int) -> "Context":
    # The first to load a CUDA library decides its release for the process, so PyTorch and CuPy, which may
    # need their own, get until the first call to do so.
    from resla._native import Context

    return Context(device)


def context_for(place: Place) -> "Context":
    known = _own.by_device.get(place.device)
    context = known[0] if known else _create(place.device)
    _own.by_device[place.device] = context, place
    return context


def synchronize() -> None:
    """Wait for this thread's calls and for the current stream of each GPU that they used.

    Raises LinAlgError, once, if a matrix in a device array has failed since the last time, in this thread or
    in one that has ended.
    """
    for context, place in _own.by_device.values():
        context.synchronize(place.stream())
    try:
        error = _unreported.pop()
    except IndexError:
        return
    raise error


def release() -> None:
    """Free this thread's workspaces and plans. A failure still waits for synchronize()."""
    _retire(_own.by_device)


def describe() -> str:
    """One line on what computes for host arrays: the card, or the host and why no GPU is used."""
    return context_for(NUMPY).describe()


def _forget_parent() -> None:
    _own.by_device.clear()
    _unreported.clear()


os.register_at_fork(after_in_child=_forget_parent)
