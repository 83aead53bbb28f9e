"""The one path that every function of scipy.fft's kind takes."""

import functools
from typing import Any

from . import _run
from ._arguments import Family, Job, Norm, resolve, thread_count
from ._arrays import HOST, Array, Shape, device_for, library_of, take, view_output
from ._cache import Problem, plan_for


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
    device: str | None,
) -> Array:
    if plan is not None:
        raise NotImplementedError("a precomputed plan is run by its own methods: see surefft.Plan")
    library = library_of(given)
    x, (source, dtype, gpu, shape, strides, writable) = take(library, given)
    job = resolve(family, dtype, shape, s, axes, norm)
    if not job.axes:
        return _unchanged(x, out, job.output_shape, job.output_type, gpu)

    # Cutting the input needs no copy: the plan just reads less of it.
    if job.copies:
        x = library.padded(x, job.input_shape, job.input_type)
        x = library.conjugate(x) if job.conjugated and job.inverse else x
        source, strides = library.address(x), ()
    spare = library.mutable and (job.copies or (overwrite_x and writable))

    if out is not None:
        result = out
        to, _, _, _, to_strides, _ = view_output(
            library, out, job.output_shape, job.output_type, gpu
        )
    elif spare and job.copies and not job.real:
        result, to, to_strides = x, source, ()
    else:
        result = library.empty(job.output_shape, job.output_type, x)
        to, to_strides = library.address(result), ()

    problem = _problem(job, strides, to_strides, to == source, spare, gpu, device, workers)
    core = plan_for(problem)
    if job.points >= _run.LONG_RUN_POINTS and gpu == HOST and out is None and not overwrite_x:
        work = functools.partial(_run.run, core, job.inverse, library, gpu, source, to, result)
        _run.run_aside(work, x)
    elif job.points:
        _run.run(core, job.inverse, library, gpu, source, to, result)
    if out is not None:
        library.written(out)
    return library.conjugate(result) if job.conjugated and not job.inverse else result


@functools.lru_cache(maxsize=1024)
def _problem(
    job: Job,
    strides: Shape,
    to_strides: Shape,
    in_place: bool,
    spare: bool,
    gpu: int,
    device: str | None,
    workers: int | None,
) -> Problem:
    flags = _run.INVERSE_ONLY if job.inverse else _run.FORWARD_ONLY
    flags |= _run.IN_PLACE if in_place else _run.OVERWRITE_INPUT if spare else 0
    flags |= 0 if gpu == HOST else _run.CALLER_SCRATCH
    double = job.input_type in ("float64", "complex128")
    sides = (to_strides, strides) if job.inverse else (strides, to_strides)
    where, threads = device_for(gpu, device), thread_count(workers)
    return job.real, double, job.norm, flags, job.signal_shape, job.axes, *sides, where, threads


def _unchanged(x: Array, out: Array | None, shape: Shape, dtype: str, gpu: int) -> Array:
    """A transform over no axes."""
    if out is None:
        return x
    view_output(library_of(x), out, shape, dtype, gpu)
    out[...] = x
    return out
