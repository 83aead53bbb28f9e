"""The spectra of a signal's frames, which are read where they lie."""

import functools
import math
from operator import index
from typing import Any

from . import _core, _problem
from ._arguments import Norm, checked_axis, norm_number, thread_count
from ._arrays import COMPLEX_OF, REAL_OF, Array, Shape, library_of, take
from ._devices import HOST, Device, device_for
from ._options import Output, Window, on_axes, read_window, spectrum_flags
from ._step import Step, perform
from ._torch import uncompiled


@uncompiled
def spectrogram(
    x: Any,
    frame: int,
    hop: int | None = None,
    *,
    window: Window = "hann",
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    output: Output = "power",
    centered: bool = False,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """The spectrum of each `frame` samples, starting every `hop`: by default, every half frame.

    In the result `axis` becomes two, frames and then bins. Samples after the last whole frame are
    left out. Each frame is multiplied by `window`, padded with zeros to `n`, and transformed as by
    rfft if `x` is real, else as by fft. `centered` orders a complex signal's bins as fftshift does.
    """
    library = library_of(x)
    x, (source, dtype, gpu, shape, strides, _) = take(library, x)
    axis = checked_axis(index(axis), len(shape))
    frame = index(frame)
    hop = (frame + 1) // 2 if hop is None else index(hop)
    n = frame if n is None else index(n)
    if not 1 <= frame <= shape[axis]:
        raise ValueError(
            f"frame must be from 1 to the {shape[axis]} samples of x on axis {axis}; it is {frame}"
        )
    if hop < 1:
        raise ValueError(f"hop must be at least 1; it is {hop}")
    if n < frame:
        raise ValueError(f"n must be at least the frame's {frame} samples; it is {n}")
    frames = (shape[axis] - frame) // hop + 1
    window_number, weights = read_window(window, {axis: frame})
    step = _step(
        dtype,
        _split(shape, axis, frames, frame),
        _split(strides, axis, hop * strides[axis] if frames > 1 else 0, strides[axis]),
        axis + 1,
        n,
        norm,
        spectrum_flags(output, centered) | (0 if gpu == HOST else _core.CALLER_SCRATCH),
        window_number,
        device_for(gpu, device),
        workers,
    )
    return perform(step, library, x, source, gpu, out, weights=weights)


def _split(values: Shape, axis: int, outer: int, inner: int) -> Shape:
    return (*values[:axis], outer, inner, *values[axis + 1 :])


@functools.lru_cache(maxsize=64)
def _step(
    dtype: str,
    shape: Shape,
    strides: Shape,
    axis: int,
    n: int,
    norm: Norm,
    flags: int,
    window: int,
    device: str,
    workers: int | None,
) -> Step:
    real = dtype in COMPLEX_OF
    problem = _problem.Problem(
        _core.REAL if real else _core.COMPLEX,
        _problem.PRECISION_OF[dtype],
        norm_number(norm),
        flags | _core.FORWARD_ONLY,
        shape,
        (axis,),
        device,
        thread_count(workers),
        signal_strides=strides,
        lengths=on_axes((n,) if n > shape[axis] else None, "n", (axis,), len(shape)),
        window=window,
    )
    bins = (*shape[:axis], n // 2 + 1 if real else n, *shape[axis + 1 :])
    types = REAL_OF if flags & (_core.POWER | _core.MAGNITUDE) else COMPLEX_OF
    return Step(problem, _core.FORWARD, bins, types.get(dtype, dtype), math.prod(bins))
