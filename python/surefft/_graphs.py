"""What a CUDA graph keeps alive, because each replay uses memory that its caller never sees."""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary, finalize

from . import _core


class Holdings(dict[object, Any]):
    """Whatever is put here lives as long as one graph, and the graphs that are made from it."""


class SharedBlock:
    """A block of memory that is freed only once both this object and the graph have ended.

    If this object ends first, later work of the same stream in that graph may use the block again.
    """

    def __init__(
        self, held: Holdings, stream: int, size: int, allocate: Callable[[int], Any]
    ) -> None:
        spare = held.setdefault((stream, size), [])
        self.block = spare.pop() if spare else allocate(size)
        finalize(self, spare.append, self.block)


_by_capture: WeakValueDictionary[int, Holdings] = WeakValueDictionary()


def holdings(stream: int) -> Holdings | None:
    """Those of the graph into which the stream is being captured, if there is one."""
    capture = _core.capture_id(stream)
    if capture is None:
        return None
    held = _by_capture.get(capture)
    if held is None:
        _core.graph_hold(stream, held := Holdings())
        _by_capture[capture] = held
    return held


def keep(stream: int, array: object) -> None:
    """If the stream is being captured, `array` lives as long as the graph."""
    if (held := holdings(stream)) is not None:
        held[id(array)] = array


def release_ended() -> None:
    """Frees what destroyed graphs held, which any question about a stream also does."""
    _core.capture_id(0)
