"""The C library's plan of pairs, and how to run it."""

from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _cache, _core, _run
from ._devices import HOST
from ._layouts import Shape
from ._library import Array, Library, View

# The lowest address, the bytes from there, the offset of element zero, and whether on a GPU.
Buffer: TypeAlias = tuple[int, int, int, bool]

NO_BUFFER = (0, 0, 0, False)
# The samples, over all its pairs, of one range on the CPU. Ctrl-C is noticed between ranges.
_RANGE_SAMPLES = 1 << 28


class PairsProblem(NamedTuple):
    """The fields of a surefft_pairs_problem, in the order of _core.pairs_create."""

    output: int
    double: bool
    set: int
    order: int
    flags: int
    shape: Shape
    others: int
    strides: Shape
    other_strides: Shape
    max_lag: int
    length: int
    smoothing: int
    corners: tuple[float, ...]  # the band's lower limit, the band, and its upper limit
    device: str
    threads: int
    # The lengths of the taper, the bins' weights and the list, which the plan's tables join.
    counts: Shape


class PairsPlan:
    """It holds no scratch, so that a cached plan is small."""

    def __init__(self, problem: PairsProblem, weights: bytes) -> None:
        """`weights` holds the three tables, whose entries all have 8 bytes."""
        self.problem, self.weights = problem, weights
        self.calls = 0  # that have taken it from the cache
        parts = np.split(np.frombuffer(weights, np.int64).copy(), np.cumsum(problem.counts[:2]))
        tables = [(host_buffer(part)[0], n) for part, n in zip(parts, problem.counts, strict=True)]
        made = _core.pairs_create(*problem[:-1], *tables)
        self.handle, self.rows, self.row_length = made[:3]
        self.table_bytes, self.run_bytes, self.device = made[3:]

    def held_bytes(self) -> int:
        return _core.pairs_held_bytes(self.handle)


def buffer_of(view: View) -> Buffer:
    address, dtype, gpu, shape, strides, _ = view
    size = np.dtype(dtype).itemsize
    reaches = [max(n - 1, 0) * stride * size for n, stride in zip(shape, strides, strict=True)]
    below = -sum(reach for reach in reaches if reach < 0)
    return address - below, sum(map(abs, reaches)) + size, below, gpu != HOST


def host_buffer(array: NDArray[Any] | None) -> Buffer:
    if array is None or not array.size:
        return NO_BUFFER
    return array.ctypes.data, array.nbytes, 0, False


def _run_ranges(
    plan: PairsPlan, inputs: tuple[Buffer, ...], outputs: tuple[Buffer, ...], rows: range
) -> None:
    """On the CPU. The first range leaves the signals' spectra in the scratch, for the others."""
    scratch = np.empty(plan.run_bytes, np.uint8)
    step = max(_RANGE_SAMPLES // (plan.problem.shape[1] * plan.problem.shape[2]), 1)
    for done in range(0, len(rows), step):
        count = min(step, len(rows) - done)
        parts = [
            (at + done * (size // len(rows)), count * (size // len(rows)), 0, False)
            for at, size, _, _ in outputs
        ]
        buffers = (*inputs, host_buffer(scratch), *parts)
        _core.pairs_run(plan.handle, buffers, rows[done], count, done > 0, 0, False)


def run_pairs(
    plan: PairsPlan,
    library: Library,
    inputs: tuple[Buffer, ...],
    outputs: tuple[Buffer, ...],
    rows: range,
    arrays: tuple[Array, ...],
) -> None:
    """`inputs` are the signals, the others and the mask, and `outputs` the result and the counts.

    `arrays` own their memory, and the signals come first.
    """
    if plan.device == "cpu":
        _run_ranges(plan, inputs, outputs, rows)
        return
    try:
        _run_on_gpus(plan, library, inputs, outputs, rows, arrays)
    except RuntimeError:
        _cache.drop(plan)
        if plan.calls == 1:
            raise
        # The plan may be older than a reset of its GPU.
        fresh = PairsPlan(plan.problem, plan.weights)
        _run_on_gpus(fresh, library, inputs, outputs, rows, arrays)


def _run_on_gpus(
    plan: PairsPlan,
    library: Library,
    inputs: tuple[Buffer, ...],
    outputs: tuple[Buffer, ...],
    rows: range,
    arrays: tuple[Array, ...],
) -> None:
    gpu = library.view(arrays[0])[2]
    run = partial(_core.pairs_run, plan.handle)
    if gpu == HOST:
        buffers = (*inputs, NO_BUFFER, *outputs)
        _run.run_aside(partial(run, buffers, rows.start, len(rows), False, 0, False), *arrays)
    else:
        scratch = library.empty(*_run.scratch_array(plan.run_bytes), arrays[0])
        buffers = (*inputs, buffer_of(library.view(scratch)), *outputs)
        run(buffers, rows.start, len(rows), False, library.stream(gpu), library.waits)
    _cache.charge(plan)  # A run on host memory leaves pinned buffers with the plan.
