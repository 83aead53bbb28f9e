"""A plan of the C library, and how to run it on arrays."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from . import _core
from ._arrays import HOST, Array, Library, Shape

# The flags of surefft.h.
IN_PLACE = 1 << 0
FORWARD_ONLY = 1 << 1
INVERSE_ONLY = 1 << 2
OVERWRITE_INPUT = 1 << 3
SIGNAL_STRIDED = 1 << 4
CALLER_SCRATCH = 1 << 6
MEASURE = 1 << 9

# Fewer points take under a tenth of a second, and starting a thread would show in their time.
LONG_RUN_POINTS = 1 << 23


class CorePlan(NamedTuple):
    handle: object
    table_bytes: int
    scratch_bytes: int
    device: str
    text: str
    signal: tuple[Shape, Shape]  # shape and strides
    spectrum: tuple[Shape, Shape]


def run(
    plan: CorePlan, inverse: bool, library: Library, gpu: int, source: int, to: int, like: Array
) -> None:
    """Given `like`, a run on a GPU takes its scratch from that array's pool."""
    if gpu == HOST:
        _core.plan_run(plan.handle, inverse, False, source, to, 0, 0, False)
        return
    address = 0
    if plan.scratch_bytes and like is not None:
        scratch = library.empty((-(-plan.scratch_bytes // 4),), "float32", like)
        address = library.address(scratch)
    stream = library.stream(gpu)
    _core.plan_run(plan.handle, inverse, True, source, to, address, stream, library.waits)


def run_aside(work: Callable[[], None], *arrays: Array) -> None:
    """Waits for `work` in a way that Ctrl-C ends at once.

    A run cannot be cancelled. After an interruption it goes on to its end, holding the arrays, so
    it must write to none that the caller can see.
    """
    if threading.current_thread() is not threading.main_thread():
        work()
        return
    done: Future[None] = Future()

    def hold_and_work(*_held: Array) -> None:
        try:
            work()
            done.set_result(None)
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=hold_and_work, args=arrays, daemon=True).start()
    done.result()
