"""The one path that every function of scipy.fft's kind takes."""

import functools
from typing import Any

from . import _core, _problem
from ._arguments import Family, Job, Norm, resolve, thread_count
from ._arrays import (
    COMPUTED,
    REAL_OF,
    Array,
    Library,
    Shape,
    library_of,
    memory_order,
    packed_strides,
    take,
    view_output,
)
from ._devices import HOST, Device, device_for, device_name
from ._kinds import Kinds
from ._step import Step, perform
from ._torch import uncompiled


@uncompiled
def transform(
    family: Family,
    given: Any,
    s: Shape | int | None,
    axes: Shape | int | None,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Array | None,
    device: Device,
    kinds: Kinds = None,
) -> Array:
    if plan is not None:
        raise NotImplementedError("a precomputed plan is run by its own methods: see surefft.Plan")
    library = library_of(given)
    x = library.accept(given)
    source, dtype, gpu, shape, strides, writable = library.view(x)
    if dtype not in COMPUTED:
        x, (source, dtype, gpu, shape, strides, writable) = take(library, x)
    device = None if device is None else device_name(device)
    kinds = kinds if kinds is None or isinstance(kinds, str) else tuple(kinds)
    spare = library.mutable and writable if overwrite_x else False
    job, step, copy_strides = _prepare(
        family, dtype, shape, s, axes, kinds, norm, strides, spare, library, gpu, device, workers
    )
    if step is None:
        return _unchanged(x, out, job.output_shape, job.output_type, gpu)

    # Cutting the input needs no copy: the plan just reads less of it.
    if job.copies:
        x = library.padded(x, job.input_shape, job.input_type, copy_strides)
        x = library.conjugate(x) if family.conjugated and family.inverse else x
        source = library.address(x)
    result = perform(step, library, x, source, gpu, out)
    if spare and not job.copies:
        library.written(x)
    return library.conjugate(result) if family.conjugated and not family.inverse else result


@functools.lru_cache(maxsize=1024)
def _prepare(
    family: Family,
    dtype: str,
    shape: Shape,
    s: Shape | int | None,
    axes: Shape | int | None,
    kinds: Kinds,
    norm: Norm,
    strides: Shape,
    spare: bool,
    library: Library,
    gpu: int,
    device: str | None,
    workers: int | None,
) -> tuple[Job, Step | None, Shape]:
    """Also returns the strides with which the plan reads the input, or the copy of it.

    There is no step if no axis is transformed. A `spare` input may be overwritten.
    """
    job = resolve(family, dtype, shape, s, axes, kinds, norm)
    if not job.axes:
        return job, None, ()
    # A padded result may be far larger than the input, whose order then matters little.
    order = memory_order(shape, strides) if library.keeps_order and not job.pads else ()
    written = order and packed_strides(job.output_shape, order)
    if job.copies:
        strides, spare = order and packed_strides(job.input_shape, order), library.mutable
    in_place = spare and job.copies and family.kind != _core.REAL
    flags = family.flags | (_core.INVERSE_ONLY if family.inverse else _core.FORWARD_ONLY)
    flags |= _core.IN_PLACE if in_place else _core.OVERWRITE_INPUT if spare else 0
    flags |= 0 if gpu == HOST else _core.CALLER_SCRATCH
    signal_shape = job.output_shape if family.inverse else job.input_shape
    signal_type = job.output_type if family.inverse else job.input_type
    # Keywords would show in the time of a short line's first transform.
    problem = _problem.Problem(
        _core.COMPLEX if signal_type in REAL_OF else _core.REAL,
        _problem.PRECISION_OF[job.input_type],
        job.norm,
        flags,
        signal_shape,
        job.axes,
        device_for(gpu, device),
        thread_count(workers),
        written if family.inverse else strides,  # signal_strides
        strides if family.inverse else written,  # spectrum_strides
        () if family.inverse else job.padding,  # lengths
        job.padding if family.inverse else (),  # spectrum_shape
        job.kinds,
    )
    operation = _core.INVERSE if family.inverse else _core.FORWARD
    output = job.output_shape, job.output_type
    step = Step(problem, operation, *output, job.points, in_place, job.copies or not spare, written)
    return job, step, strides


def _unchanged(x: Array, out: Array | None, shape: Shape, dtype: str, gpu: int) -> Array:
    """A transform over no axes."""
    if out is None:
        return x
    view_output(library_of(x), out, shape, dtype, gpu)
    out[...] = x
    return out
