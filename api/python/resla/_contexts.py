"""Each thread's contexts: one for host arrays, and one for each GPU."""

import os
import threading
from typing import TYPE_CHECKING

from resla._places import NUMPY, Place

if TYPE_CHECKING:
    from resla._native import Context


class _Contexts(threading.local):
    def __init__(self) -> None:
        # With the place of its last call, whose library knows the current stream.
        self.by_device: dict[int, tuple[Context, Place]] = {}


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

    Raises LinAlgError, once, if a matrix in a device array has failed since the last time.
    """
    for context, place in _own.by_device.values():
        context.synchronize(place.stream())


def release() -> None:
    """Free this thread's workspaces and plans. Graphs that it captured must not be replayed afterwards."""
    _own.by_device.clear()


def describe() -> str:
    """One line on what computes for host arrays: the card, or the host and why no GPU is used."""
    return context_for(NUMPY).describe()


os.register_at_fork(after_in_child=release)
