"""The one path that every function of scipy.fft's kind takes."""

import functools
from typing import Any

from . import _core, _problem
from ._arguments import Family, Job, Norm, resolve, thread_count
from ._arrays import REAL_OF, Array, Shape, library_of, take, view_output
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
    x, (source, dtype, gpu, shape, strides, writable) = take(library, given)
    device = None if device is None else device_name(device)
    kinds = kinds if kinds is None or isinstance(kinds, str) else tuple(kinds)
    job = resolve(family, dtype, shape, s, axes, kinds, norm)
    if not job.axes:
        return _unchanged(x, out, job.output_shape, job.output_type, gpu)

    # Cutting the input needs no copy: the plan just reads less of it.
    if job.copies:
        x = library.padded(x, job.input_shape, job.input_type)
        x = library.conjugate(x) if family.conjugated and family.inverse else x
        source, strides = library.address(x), ()
    spare = library.mutable and (job.copies or (writable if overwrite_x else False))
    result = perform(_step(job, strides, spare, gpu, device, workers), library, x, source, gpu, out)
    if spare and not job.copies:
        library.written(x)
    return library.conjugate(result) if family.conjugated and not family.inverse else result


@functools.lru_cache(maxsize=1024)
def _step(
    job: Job, strides: Shape, spare: bool, gpu: int, device: str | None, workers: int | None
) -> Step:
    family = job.family
    in_place = spare and job.copies and family.kind != _core.REAL
    flags = family.flags | (_core.INVERSE_ONLY if family.inverse else _core.FORWARD_ONLY)
    flags |= _core.IN_PLACE if in_place else _core.OVERWRITE_INPUT if spare else 0
    flags |= 0 if gpu == HOST else _core.CALLER_SCRATCH
    shape = job.output_shape if family.inverse else job.input_shape
    signal_type = job.output_type if family.inverse else job.input_type
    # Keywords would show in the time of a short line's first transform.
    problem = _problem.Problem(
        _core.COMPLEX if signal_type in REAL_OF else _core.REAL,
        _problem.PRECISION_OF[job.input_type],
        job.norm,
        flags,
        shape,
        job.axes,
        device_for(gpu, device),
        thread_count(workers),
        () if family.inverse else strides,  # signal_strides
        strides if family.inverse else (),  # spectrum_strides
        () if family.inverse else job.padding,  # lengths
        job.padding if family.inverse else (),  # spectrum_shape
        job.kinds,
    )
    operation = _core.INVERSE if family.inverse else _core.FORWARD
    output = job.output_shape, job.output_type
    return Step(problem, operation, *output, job.points, in_place, job.copies or not spare)


def _unchanged(x: Array, out: Array | None, shape: Shape, dtype: str, gpu: int) -> Array:
    """A transform over no axes."""
    if out is None:
        return x
    view_output(library_of(x), out, shape, dtype, gpu)
    out[...] = x
    return out
