"""The one path that every function of scipy.fft's kind takes."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _cache, _core
from ._arguments import Integers, Norm, integers
from ._arrays import library_of, take, view_output
from ._devices import HOST, Device, device_name
from ._job import Centered, Family, Job, Request, resolve
from ._kinds import Kinds
from ._layouts import Shape, on_axes_of
from ._library import COMPUTED, Array, Library
from ._operator import Framework, computed_type, framework_of, remembered
from ._step import Copy, Repeater, Step, perform
from ._torch_arrays import Torch
from ._torch_compiler import is_compiling, uncompiled
from ._transform_operator import prepare

# A request, and of its array the type, shape, strides, whether it is spare, library and GPU.
_Call: TypeAlias = tuple[Request, str, Shape, Shape, bool, Library, int]

_MOST_CALLS = 1024
_calls: dict[_Call, "_Prepared"] = {}
_resolve = remembered(resolve)
_MODEL_SHAPE = (3,)  # the shortest line that has fewer bins than samples if it is real


def transform(
    family: Family,
    x: Any,
    s: Shape | int | None,
    axes: Shape | int | None,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Array | None,
    device: Device,
    kinds: Kinds = None,
    bins: Integers = None,
    centered: Centered = False,
) -> Array:
    if plan is not None:
        raise NotImplementedError("a precomputed plan is run by its own methods: see surefft.Plan")
    device = "" if device is None else device_name(device)
    kinds = kinds if kinds is None or isinstance(kinds, str) else tuple(kinds)
    bins = None if bins is None else integers(bins, "bins")
    request = family, s, axes, norm, kinds, bins, centered, device, workers
    if not is_compiling():
        library = library_of(x)
        if library.is_plain(x):
            return _run(library, request, x, overwrite_x, out)
        if out is None and isinstance(library, Torch) and library.needs_at_most_autograd(x):
            result = _run_recorded(library, request, x)
            if result is not None:
                return result
    framework = framework_of(x) if out is None else None
    if framework is None:
        return _accept_and_run(request, x, overwrite_x, out)
    job = _resolve(request, computed_type(framework, x), framework.shape_of(x))
    return x if job is None else framework.compose(_apply, job, x)


def _run_recorded(library: Torch, request: Request, x: Array) -> Array | None:
    """Runs a call that is one operator and nothing more as a plain call, under a node of autograd.

    A small layer of a network waits for the host, and the general way takes twice as long there.
    """
    source, dtype, gpu, shape, strides, _ = library.view(x)
    if dtype not in COMPUTED:
        return None
    call = request, dtype, shape, strides, False, library, gpu
    prepared = _calls.get(call) or _prepare(call)
    if not (prepared and prepared.is_one_operator):
        return None
    return library.record(prepared.job.transform, lambda x: prepared.repeater.run(x, source), x)


def _apply(framework: Framework, job: Job, x: Array) -> Array:
    x = framework.converted(x[job.part(x.ndim)] if job.cuts else x, job.input_type)
    result = framework.apply(job.transform, framework.conjugated(x) if job.conjugates_input else x)
    return framework.conjugated(result) if job.conjugates_output else result


@uncompiled
def _accept_and_run(request: Request, x: Any, overwrite_x: bool, out: Array | None) -> Array:
    library = library_of(x)
    return _run(library, request, library.accept(x), overwrite_x, out)


def _run(
    library: Library, request: Request, x: Array, overwrite_x: bool, out: Array | None
) -> Array:
    source, dtype, gpu, shape, strides, writable = library.view(x)
    if dtype not in COMPUTED:
        x, (source, dtype, gpu, shape, strides, writable) = take(library, x)
    spare = library.mutable and writable if overwrite_x else False
    call = request, dtype, shape, strides, spare, library, gpu
    prepared = _calls.get(call) or _prepare(call)
    if prepared is None:
        return _unchanged(x, out, shape, dtype, gpu)
    if prepared.is_simple and out is None:
        return prepared.repeater.run(x, source)
    job, step, copy = prepared.job, prepared.repeater.step, prepared.repeater.copy
    if job.cuts:
        x = x[job.part(len(shape))]
        source = library.address(x)
    if copy:
        x = library.padded(x, *copy)
        x = library.conjugate(x) if job.conjugates_input else x
        source = library.address(x)
    result = perform(step, library, x, source, gpu, out)
    if spare and not copy:
        library.written(x)
    return library.conjugate(result) if job.conjugates_output else result


@dataclass(slots=True)
class _Prepared:
    job: Job
    repeater: Repeater
    is_simple: bool  # the call is only what the repeater does
    is_one_operator: bool = False  # the call is only `job.transform`


def _prepare(call: _Call) -> _Prepared | None:
    """A line on the host is remembered only once its plan is kept.

    If each length comes only once, the fresh memory would cost more than preparing the call does.
    """
    request, dtype, shape, strides, spare, library, gpu = call
    family, s, _, _, _, bins, _, _, _ = request
    is_line = len(shape) == 1 and gpu == HOST and s is None and bins is None
    if is_line and shape > _MODEL_SHAPE and not (family.inverse and family.kind == _core.REAL):
        short = request, dtype, _MODEL_SHAPE, strides, spare, library, gpu
        model = _calls.get(short) or _prepare(short)
        prepared = model and _with_length(model, shape)
        if prepared and not _cache.kept_plan(prepared.repeater.step.problem):
            return prepared
    else:
        prepared = _from_arguments(call)
    if prepared:
        if len(_calls) >= _MOST_CALLS:
            _calls.clear()
        _calls[call] = prepared
    return prepared


def _from_arguments(call: _Call) -> _Prepared | None:
    request, dtype, shape, strides, spare, library, gpu = call
    job = resolve(request, dtype, shape)
    if job is None:
        return None
    read = on_axes_of(shape, job.transform.axes, job.transform.read()) if job.cuts else shape
    copies = job.input_type != dtype or job.conjugates_input
    repeater = prepare(job.transform, job.input_type, read, strides, library, gpu, copies, spare)
    is_offset = any(start for _, start, _ in job.cuts) if job.cuts else False
    is_simple = not (is_offset or spare or job.conjugates_input or job.conjugates_output)
    is_simple = is_simple and not (job.cuts and repeater.copy)
    return _Prepared(job, repeater, is_simple, is_simple and not (job.cuts or copies))


def _with_length(model: _Prepared, shape: Shape) -> _Prepared:
    """The call of a whole line, from that of a line of another length.

    It takes a fraction of the time of resolving the arguments again, which counts where each length
    comes only once. It shares the model's job, of which only the operator depends on the length.
    """
    step, copy = model.repeater.step, model.repeater.copy
    problem = step.problem
    bins = shape if problem.spectrum_shape == _MODEL_SHAPE else (shape[0] // 2 + 1,)
    step = Step(
        problem.with_shapes(shape, bins),
        step.operation,
        bins,
        step.dtype,
        shape[0],
        step.replaces_input,
        step.interruptible,
        step.strides,
    )
    copy = copy and Copy(shape, copy.dtype, copy.strides)
    return _Prepared(model.job, Repeater(step, copy, model.repeater.library, HOST), model.is_simple)


def _unchanged(x: Array, out: Array | None, shape: Shape, dtype: str, gpu: int) -> Array:
    """A transform over no axes."""
    if out is None:
        return x
    view_output(library_of(x), out, shape, dtype, gpu)
    out[...] = x
    return out
