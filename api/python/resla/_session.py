"""One thread's use of one device: a context of the library, and the explicit plans that it holds."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.linalg import LinAlgError

from resla._place import HOST, Place

if TYPE_CHECKING:
    from resla._native import Context

_PER_THREAD_STREAM = 2  # cudaStreamPerThread
#: CUDA and its libraries load kernels and make plans outside any pool, in bytes <= _HEADROOM.
_HEADROOM = 256 << 20
_MAX_SEEN = 4096


class Settings:
    """For the contexts that are yet to be made."""

    memory_limit = -1
    devices: tuple[int, ...] = ()


class KeptPlan(NamedTuple):
    handle: int
    is_wanted: Callable[[], object]
    buffers: list[Any]


def create_context(device: int) -> "Context":
    # The first to load a CUDA library decides its release for the process, so the array libraries, which may
    # need their own, get until the first call to do so.
    from resla._native import Context

    return Context(device, Settings.memory_limit, Settings.devices if device == HOST else ())


class Session:
    """Other threads come only to synchronise or release it, under its lock."""

    def __init__(self, place: Place) -> None:
        self.place = place  # of the last call
        self.lock = threading.RLock()
        self.context: Context | None = None
        self.progress: Callable[[float], object] | None = None
        # Nobody can call synchronize() on a thread of PyTorch's autograd or of XLA.
        self.is_unattended = place.is_visitor or isinstance(
            threading.current_thread(), threading._DummyThread
        )
        self._plans: dict[str, OrderedDict[Hashable, KeptPlan]] = {}
        self._seen: set[Hashable] = set()

    def opened(self) -> "Context":
        with self.lock:
            self.context = self.context or create_context(self.place.device)
            return self.context

    def _make_room(self, wanted: int | None) -> None:
        if self.place.device != HOST and not self.place.is_capturing():
            self.place.make_room(wanted)

    def call(self, place: Place, kind: Hashable, method: str, *arguments: Any) -> Any:
        """A method of the context that computes. The first call of each `kind` may need memory of CUDA's own."""
        with self.lock:
            self.place = place
            if kind not in self._seen:
                self._make_room(_HEADROOM)
                if len(self._seen) == _MAX_SEEN:
                    self._seen.clear()
                self._seen.add(kind)
            callback = self.progress if place.device == HOST else place.lender()
            try:
                try:
                    return getattr(self.context or self.opened(), method)(
                        place.stream(), callback, *arguments
                    )
                except MemoryError:
                    if place.device == HOST:
                        raise
                    self._make_room(None)
                return getattr(self.opened(), method)(place.stream(), callback, *arguments)
            except (LinAlgError, MemoryError) as error:
                raise place.as_own(error) from None

    def plan(self, family: str, key: Hashable, most: int, make: Callable[[], KeptPlan]) -> KeptPlan:
        """From those of its family, of which the `most` latest are kept. The caller holds the lock."""
        plans = self._plans.setdefault(family, OrderedDict())
        if key in plans:
            plans.move_to_end(key)
            return plans[key]
        oldest = list(plans)[: max(0, len(plans) + 1 - most)]
        for old in {*oldest, *[old for old, plan in plans.items() if plan.is_wanted() is None]}:
            getattr(self.opened(), f"destroy_{family}")(plans.pop(old).handle)
        plans[key] = make()
        return plans[key]

    def synchronize(self, stream: int | None = None) -> None:
        with self.lock:
            try:
                if self.context:
                    self.context.synchronize(self.place.stream() if stream is None else stream)
            except LinAlgError as error:
                raise self.place.as_own(error) from None

    def close(self) -> None:
        """Raises what synchronize would have. The next call starts afresh."""
        with self.lock:
            try:
                if self.place.device != HOST:  # Its streams may be gone, but any other follows its work.
                    self.synchronize(_PER_THREAD_STREAM)
            finally:
                self.context = None
                self._plans.clear()
                self._seen.clear()
