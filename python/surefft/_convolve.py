"""The functions that convolve and correlate. PyTorch's compiler traces this code."""

from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from . import _core
from ._arguments import (
    Integers,
    checked_axes,
    choice_number,
    either_axes,
    integers,
    thread_count,
)
from ._arrays import library_of, take
from ._convolve_operator import NARROW, ONE_KIND, STORED, Convolve, mode_stretch
from ._devices import Device, device_name
from ._layouts import Shape
from ._library import COMPLEX_OF, REAL_OF, Array
from ._operator import Framework, computed_type, framework_of, holds_integers, remembered
from ._torch_compiler import uncompiled

Mode: TypeAlias = Literal["circular", "full", "same", "valid", "causal"]
_MODES = get_args(Mode)
# The mode, the axes, whether it correlates, the device and the workers.
_Request: TypeAlias = tuple[Mode, Shape | None, bool, str, int | None]


def convolve(
    in1: Any,
    in2: Any,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    before: Any = None,
    after: Any = None,
    dim: Integers = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """As scipy.signal.fftconvolve. `dim` is another name for `axes`.

    The mode "circular" has the shape of `in1` as its period, and "causal" gives the start of the
    full result, with the shape of `in1`. The gates `before` and `after` are arrays that multiply
    `in1` and the result, element by element, at no cost in memory.
    """
    axes = either_axes(axes, None, dim)
    return _once([in1, in2, before, after], mode, axes, False, workers, out, device)


def correlate(
    in1: Any,
    in2: Any,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    before: Any = None,
    after: Any = None,
    dim: Integers = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """As scipy.signal.correlate, with the arguments of `convolve`.

    The mode "circular" has lag zero at index zero.
    """
    axes = either_axes(axes, None, dim)
    return _once([in1, in2, before, after], mode, axes, True, workers, out, device)


class _Job(NamedTuple):
    operator: Convolve
    signal_type: str
    filter_type: str


def _once(
    arrays: list[Any],
    mode: Mode,
    axes: Integers,
    correlates: bool,
    workers: int | None,
    out: Array | None,
    device: Device,
) -> Array:
    name = "" if device is None else device_name(device)
    request = mode, integers(axes, "axes"), correlates, name, workers
    framework = framework_of(*arrays) if out is None else None
    if framework is None:
        return _run(request, arrays, out)
    given = arrays[:2] + [x for x in arrays[2:] if x is not None]
    if not all(framework.owns(x) for x in given):
        raise TypeError(ONE_KIND)
    types = tuple([_stored_type(framework, x) for x in given])
    shapes = [framework.shape_of(x) for x in arrays[:2]]
    job = _resolve(request, *shapes, types, framework.autocasts(arrays[0]))
    return framework.compose(_apply, job, *arrays)


def _stored_type(framework: Framework, x: Array) -> str:
    name = framework.type_of(x)
    return name if name in NARROW else computed_type(framework, x)


def _apply(framework: Framework, job: _Job, *arrays: Array) -> Array:
    signal, filter, *gates = arrays
    integral = all(x is None or holds_integers(framework, x) for x in arrays)
    signal = framework.converted(signal, job.signal_type)
    filter = framework.converted(_useful_taps(job.operator, signal, filter), job.filter_type)
    gates = [
        x if x is None else framework.converted(_of_rank(x, signal.ndim), job.signal_type)
        for x in gates
    ]
    result = framework.apply(job.operator, signal, filter, *gates)
    return framework.rounded(result) if integral else result


def _of_rank(gate: Array, rank: int) -> Array:
    """A gate with fewer axes than the signal has the last ones, as in broadcasting."""
    if gate.ndim > rank:
        raise ValueError(f"a gate has {gate.ndim} axes, but the signal has only {rank}")
    return gate if gate.ndim == rank else gate[(None,) * (rank - gate.ndim)]


def _useful_taps(operator: Convolve, signal: Array, filter: Array) -> Array:
    """Leaves out the taps that reach no sample of the result, which keeps the mode's meaning."""
    for axis in operator.axes if operator.mode in (_core.SAME, _core.CAUSAL) else ():
        n, m = signal.shape[axis], filter.shape[axis]
        if m > (n if operator.mode == _core.CAUSAL else 2 * n - 1) and n > 0:
            start, _ = mode_stretch(operator.mode, n, m)
            first, end = (start - n + 1 if start > 0 else 0), start + n
            part = slice(m - end, m - first) if operator.correlates else slice(first, end)
            filter = filter[(..., part) + (slice(None),) * (-1 - axis)]
    return filter


@uncompiled
def _run(request: _Request, given: list[Any], out: Array | None) -> Array:
    library = library_of(given[0])
    arrays = {i: x for i, x in enumerate(given) if i < 2 or x is not None}
    if any(type(library_of(x)) is not type(library) for x in arrays.values()):
        raise TypeError(ONE_KIND)
    views, integral = {}, True
    for i, x in arrays.items():
        x = library.accept(x)
        integral = integral and library.holds_integers(x)
        arrays[i], views[i] = take(library, x if i < 2 else _of_rank(x, arrays[0].ndim), STORED)
    types = tuple(view[1] for view in views.values())
    job = _resolve(request, views[0][3], views[1][3], types, library.autocasts(arrays[0]))
    for i, view in views.items():
        if view[1] != (wanted := job.filter_type if i == 1 else job.signal_type):
            arrays[i] = library.padded(arrays[i], view[3], wanted)
    result = job.operator.run(library, *map(arrays.get, range(len(given))), out=out)
    return library.rounded(result) if integral else result


def common_type(names: list[str]) -> str:
    """The narrowest type that holds all of these."""
    if all(name == names[0] for name in names):
        return names[0]
    real = "float64" if "float64" in names or "complex128" in names else "float32"
    return COMPLEX_OF[real] if any(name in REAL_OF for name in names) else real


def listed_axes(shape: Shape, taps: Shape, axes: Integers) -> Shape:
    if len(shape) != len(taps):
        raise ValueError(
            f"the signal, of the shape {shape}, and the filter, of {taps}, must have the same "
            "dimensionality; give the filter axes of length 1 where it is shared"
        )
    if any(m == 0 for m in taps):
        raise ValueError(f"the filter is empty: its shape is {taps}")
    given = integers(axes, "axes")
    chosen = tuple(range(len(shape))) if given is None else checked_axes(given, len(shape))
    if not chosen:
        raise ValueError("at least 1 axis must be convolved")
    return chosen


@remembered
def _resolve(
    request: _Request, shape: Shape, taps: Shape, types: tuple[str, ...], autocasts: bool
) -> _Job:
    """Under autocast a signal of 16 bits keeps them, beside a filter that keeps its 32."""
    mode, axes, correlates, device, workers = request
    chosen = tuple([axis - len(shape) for axis in listed_axes(shape, taps, axes)])
    number = choice_number("mode", mode, _MODES)
    operator = Convolve(chosen, device, thread_count(workers), number, correlates, (), (), (), ())
    common = common_type(list(types))
    if autocasts and types[0] in NARROW and common == "float32":
        return _Job(operator, types[0], types[1] if types[1] == types[0] else common)
    return _Job(operator, common, common)
