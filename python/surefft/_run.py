"""A plan of the C library, and how to run it on arrays."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from . import _core
from ._arrays import HOST, Array, Library, Shape
from ._problem import Problem

FORWARD, INVERSE, TRANSFORM_FILTER, CONVOLVE = range(4)
SIGNAL, SPECTRUM, FILTER, RESULT = range(4)

# Fewer points take under a tenth of a second, and starting a thread would show in their time.
LONG_RUN_POINTS = 1 << 23


class Side(NamedTuple):
    shape: Shape
    strides: Shape
    bytes: int


class CorePlan(NamedTuple):
    handle: object
    table_bytes: int
    scratch_bytes: int
    device: str
    text: str
    lengths: Shape
    sides: tuple[Side, ...]


def create(problem: Problem) -> CorePlan:
    made = _core.plan_create(*problem.arguments())
    return CorePlan(*made[:-1], tuple(Side(*side) for side in made[-1]))


def run(
    plan: CorePlan,
    operation: int,
    library: Library,
    gpu: int,
    source: int,
    to: int,
    spectrum: int,
    like: Array,
) -> None:
    """Given `like`, a run on a GPU takes its scratch from that array's pool."""
    if gpu == HOST:
        _core.plan_run(plan.handle, operation, False, source, to, spectrum, 0, 0, False)
        return
    address = 0
    if plan.scratch_bytes and like is not None:
        scratch = library.empty((-(-plan.scratch_bytes // 4),), "float32", like)
        address = library.address(scratch)
    stream, waits = library.stream(gpu), library.waits
    _core.plan_run(plan.handle, operation, True, source, to, spectrum, address, stream, waits)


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
