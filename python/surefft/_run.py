"""A plan of the C library, and how to run it on arrays."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Self, TypeAlias

from . import _core
from ._callbacks import Code, Data
from ._devices import HOST
from ._layouts import Shape
from ._library import Array, Library
from ._problem import Problem

# Fewer points take under a tenth of a second, and starting a thread would show in their time.
LONG_RUN_POINTS = 1 << 23
Factors: TypeAlias = tuple[int, int, int]
NO_FACTORS = (0, 0, 0)


class Side(NamedTuple):
    shape: Shape
    strides: Shape
    bytes: int


class CorePlan:
    """What it computes never changes, so a copy is the plan itself. Unpickling plans afresh."""

    def __init__(
        self,
        problem: Problem,
        weights: bytes,
        compiling: int = 0,
        codes: tuple[Code | None, ...] = (),
    ) -> None:
        """`compiling` is one of the flags COMPILE_*, or 0 to wait for the compiler.

        `codes` are those of the load and the store callback.
        """
        self.problem, self.weights, self.compiling, self.codes = problem, weights, compiling, codes
        made = _core.plan_create(problem, compiling, weights, *codes)
        self.handle, self.table_bytes, self.scratch_bytes, self.device, self.lengths = made

    @property
    def sides(self) -> tuple[Side, ...]:
        return tuple(Side(*side) for side in _core.plan_sides(self.handle))

    def held_bytes(self) -> int:
        """On its devices and on the host. A GPU's run on host arrays may raise this."""
        return _core.plan_held_bytes(self.handle)

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return CorePlan, (self.problem, self.weights, self.compiling, self.codes)


def scratch_array(size: int) -> tuple[Shape, str]:
    """The shape and the type of an array that has at least `size` bytes."""
    return (-(-size // 4),), "float32"


def run(
    plan: CorePlan,
    operation: int,
    library: Library,
    gpu: int,
    source: int,
    to: int,
    factors: Factors,
    like: Array,
    data: tuple[Data, ...] = (),
) -> None:
    """Given `like`, a run on a GPU takes its scratch from that array's pool.

    A captured run is given none, so that the C library makes some that the graph owns. `factors`
    are the addresses of a convolution's spectrum and its two gates. `data` is that of the load and
    the store callback.
    """
    passed = [each.passed for each in data] if data else ()
    if gpu == HOST:
        # The run waits for a stream, in case that is still filling a callback's data.
        stream = max(each.stream for each in data) if data else 0
        _core.plan_run(
            plan.handle, operation, False, to, source, *factors, 0, stream, False, *passed
        )
        return
    address = 0
    stream, waits = library.stream(gpu), library.waits
    if plan.scratch_bytes and like is not None and _core.capture_id(stream) is None:
        scratch = library.empty(*scratch_array(plan.scratch_bytes), like)
        address = library.address(scratch)
    _core.plan_run(
        plan.handle, operation, True, to, source, *factors, address, stream, waits, *passed
    )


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

    try:
        threading.Thread(target=hold_and_work, args=arrays, daemon=True).start()
    except RuntimeError:  # The process is at its limit of threads, or is exiting.
        hold_and_work()
    done.result()
