"""Each thread's sessions, one for host arrays and one for each GPU, and the functions that manage them."""

import operator
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from numpy.linalg import LinAlgError

from resla._place import Place
from resla._places import NUMPY
from resla._session import Session, Settings

_all: set[Session] = set()
_visitors: dict[tuple[int, int], Session] = {}  # by thread and device

#: The latest error that had no caller to go to.
unreported: deque[Exception] = deque(maxlen=1)


def _close(session: Session) -> None:
    try:
        session.close()
    except (LinAlgError, RuntimeError) as error:
        unreported.append(type(error)(f"{error} (left by a thread that ended, or by release)"))


def _retire(by_device: dict[int, Session]) -> None:
    while by_device:
        session = by_device.popitem()[1]
        _all.discard(session)
        _close(session)


class _Lifetime:
    """Dies with the thread whose local data holds it."""


class _Own(threading.local):
    def __init__(self) -> None:
        self.by_device: dict[int, Session] = {}
        self.lifetime = _Lifetime()
        weakref.finalize(self.lifetime, _retire, self.by_device).atexit = False


_own = _Own()


def _new_session(place: Place) -> Session:
    session = Session(place)
    _all.add(session)
    return session


def session_for(place: Place) -> Session:
    if place.is_visitor:
        key = threading.get_ident(), place.device
        return _visitors.get(key) or _visitors.setdefault(key, _new_session(place))
    by_device = _own.by_device
    return by_device.get(place.device) or by_device.setdefault(place.device, _new_session(place))


def synchronize() -> None:
    """Wait for this thread's calls and for the current stream of each GPU that they used.

    Raises LinAlgError, once, if a matrix in a device array has failed since the last time: in this thread, in
    one that has ended, in a backward pass or under JAX.
    """
    for session in [*_own.by_device.values(), *[other for other in list(_all) if other.is_unattended]]:
        session.synchronize()
    try:
        error = unreported.pop()
    except IndexError:
        return
    raise error


def release() -> None:
    """Free the workspaces and plans of every thread. A failure still waits for synchronize()."""
    for session in list(_all):
        _close(session)


def describe() -> str:
    """One line on what computes for large host arrays: the card, or the host and why no GPU is used."""
    session = session_for(NUMPY)
    with session.lock:
        return session.opened().describe()


def configure(*, memory_limit: int | None = None, devices: Sequence[int] | None = None) -> None:
    """Replace both settings, for every thread, and release() what was made under the old ones.

    `memory_limit` is the most bytes that one thread's calls use of a card, beside their operands. A call that
    would need more goes in chunks, or raises MemoryError. The GPUs in `devices` share the calls on host arrays.
    """
    limit = -1 if memory_limit is None else operator.index(memory_limit)
    listed = () if devices is None else tuple(map(operator.index, devices))
    if memory_limit is not None and limit < 0:
        raise ValueError(f"memory_limit is {limit}; it must be None, or zero or more")
    if devices is not None and not (0 < len(listed) <= 16 and min(listed) >= 0):
        raise ValueError(f"devices is {devices}; it must be None, or the numbers of 1 to 16 GPUs")
    Settings.memory_limit, Settings.devices = limit, listed
    release()


class MemoryUsage(NamedTuple):
    """Bytes of device memory, added up over every thread and card."""

    held: int  #: between calls, outside any array library's pool
    peak: int  #: since the last release(), with what calls have borrowed from a pool


def memory_usage() -> MemoryUsage:
    held = peak = 0
    for session in list(_all):
        with session.lock:
            now, highest = session.context.memory() if session.context else (0, 0)
        held, peak = held + now, peak + highest
    return MemoryUsage(held, peak)


@contextmanager
def progress(callback: Callable[[float], object]) -> Iterator[None]:
    """Tell `callback` the share that is done, from 0 to 1, during each of this thread's calls on host arrays.

    An exception from it, such as KeyboardInterrupt, cancels the call and passes to the caller.
    """
    session = session_for(NUMPY)
    outer, session.progress = session.progress, callback
    try:
        yield
    finally:
        session.progress = outer


def _forget_parent() -> None:
    _own.by_device.clear()
    _visitors.clear()
    _all.clear()
    unreported.clear()


os.register_at_fork(after_in_child=_forget_parent)
