"""The short-time Fourier transform and its inverse."""

import functools
from dataclasses import replace
from operator import index
from typing import Any, Literal, TypeAlias, get_args

from . import _core
from ._arguments import (
    Norm,
    check_choice,
    checked_axis,
    either_axes,
    norm_number,
    size,
    thread_count,
)
from ._arrays import library_of, take
from ._devices import Device, device_name
from ._layouts import Shape
from ._library import COMPLEX_OF, REAL_OF, Array
from ._operator import Framework, computed_type, framework_of
from ._options import Window, read_window
from ._step import Step, perform
from ._stft_by_frames import with_window_array
from ._stft_operator import ShortTime, step_of
from ._torch_compiler import is_compiling, uncompiled

PadMode: TypeAlias = Literal[
    "reflect", "even", "zeros", "constant", "edge", "replicate", "wrap", "circular", "odd"
]

# PyTorch's names and SciPy's.
_PADDINGS = {
    "reflect": _core.PAD_REFLECT,
    "even": _core.PAD_REFLECT,
    "zeros": _core.PAD_ZEROS,
    "constant": _core.PAD_ZEROS,
    "edge": _core.PAD_EDGE,
    "replicate": _core.PAD_EDGE,
    "wrap": _core.PAD_WRAP,
    "circular": _core.PAD_WRAP,
    "odd": _core.PAD_ODD,
}


def stft(
    x: Any,
    frame: int,
    hop: int | None = None,
    *,
    window: Window = "hann",
    n: int | None = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    axis: int = -1,
    dim: int | None = None,
    norm: Norm = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """The spectrum of each `frame` samples, every `hop`: by default, every half frame.

    With `center`, the signal is first extended by frame // 2 samples at each end, so that frame t
    is centered on sample t * hop. Each frame is multiplied by `window`, padded with zeros to `n`,
    and transformed as by rfft if `x` is real, else as by fft. In the result `axis`, or `dim`,
    becomes two: frames and then bins. These are torch.stft's values, with those axes exchanged.
    """
    check_choice("pad_mode", pad_mode, get_args(PadMode))
    padding = _PADDINGS[pad_mode] if center else _core.PAD_NONE
    operator = _describe(either_axes(axis, -1, dim), frame, hop, n, padding, norm, workers, device)
    return _call(operator, x, window, out)


def istft(
    spectra: Any,
    frame: int,
    hop: int | None = None,
    length: int | None = None,
    *,
    window: Window = "hann",
    n: int | None = None,
    center: bool = True,
    axis: int = -1,
    dim: int | None = None,
    norm: Norm = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """The signal of `length` samples whose `stft` with these arguments is nearest to `spectra`.

    By default it is the shortest signal that has so many frames. It is real if the spectra have
    n // 2 + 1 bins, and complex if they have n. `axis` is that of the signal. A window and a hop
    that give some sample no weight are refused.
    """
    padding = _core.PAD_ZEROS if center else _core.PAD_NONE
    operator = _describe(either_axes(axis, -1, dim), frame, hop, n, padding, norm, workers, device)
    if length is not None and size(length) < 1:
        raise ValueError(f"length must be at least 1; it is {length}")
    return _call(
        replace(operator, inverse=True, samples=0 if length is None else size(length)),
        spectra,
        window,
        out,
    )


def _describe(
    axis: Any,
    frame: int,
    hop: int | None,
    n: int | None,
    padding: int,
    norm: Norm,
    workers: int | None,
    device: Device,
) -> ShortTime:
    """The operator, but for what follows from its input and its window."""
    frame = size(frame)
    hop = (frame + 1) // 2 if hop is None else size(hop)
    n = frame if n is None else size(n)
    if frame < 1 or hop < 1:
        raise ValueError(f"frame and hop must be at least 1; they are {frame} and {hop}")
    if n < frame:
        raise ValueError(f"n must be at least the frame's {frame} samples; it is {n}")
    return ShortTime(
        (index(axis),),
        frame,
        hop,
        n,
        padding,
        samples=0,
        frames=0,
        real=True,
        inverse=False,
        flags=0,
        norm=norm_number(norm),
        window=_core.NO_WINDOW,
        weights="",
        device="" if device is None else device_name(device),
        threads=thread_count(workers),
    )


def _fitted(operator: ShortTime, shape: Shape, dtype: str) -> ShortTime:
    """Takes the lengths and the kind from the input, and counts the axes from the end."""
    rank = len(shape) - operator.inverse
    axis = checked_axis(operator.axes[0], rank) - rank
    frame, hop, padded = operator.frame, operator.hop, 2 * operator.before()
    if not operator.inverse:
        if shape[axis] < max(frame - padded, 1):
            raise ValueError(f"x has {shape[axis]} samples, too few for a frame of {frame}")
        frames = (shape[axis] + padded - frame) // hop + 1
        return replace(
            operator, axes=(axis,), samples=shape[axis], frames=frames, real=dtype in COMPLEX_OF
        )
    frames, bins = shape[axis - 1], shape[axis]
    real = bool(bins == operator.n // 2 + 1)
    if frames < 1 or not (real or bins == operator.n):
        raise ValueError(
            f"spectra must have frames, and then {operator.n // 2 + 1} or {operator.n} bins; "
            f"along those axes its shape is ({frames}, {bins})"
        )
    samples = operator.samples or max((frames - 1) * hop + frame - padded, 1)
    return replace(operator, axes=(axis - 1, axis), samples=samples, frames=frames, real=real)


def _call(operator: ShortTime, x: Any, window: Window, out: Array | None) -> Array:
    on_gpu = getattr(window, "is_cuda", False)  # A plan takes only weights that are on the host.
    framework = framework_of(x, window, always=on_gpu) if out is None else None
    if framework is None:
        return _run(operator, x, window, out)
    dtype = computed_type(framework, x)
    operator = _fitted(operator, framework.shape_of(x), dtype)
    if _is_fixed(framework, window):
        number, weights = read_window(window, {0: operator.frame})
        text = weights.hex() if number == _core.CUSTOM_WINDOW else ""
        return framework.compose(_apply, replace(operator, window=number, weights=text), x)
    window = framework.asarray(window, REAL_OF.get(dtype, dtype), x)
    if window.shape != (operator.frame,):
        raise ValueError(
            f"window must be a name or {operator.frame} weights; its shape is {window.shape}"
        )
    return framework.compose(_apply, operator, x, window)


def _is_fixed(framework: Framework, window: Window) -> bool:
    """Whether a plan may keep the window's values."""
    if window is None or isinstance(window, str) or framework.is_constant(window):
        return True
    return (
        not is_compiling()
        and not getattr(window, "is_cuda", False)
        and framework_of(window) is None
    )


def _apply(framework: Framework, operator: ShortTime, x: Array, *window: Array) -> Array:
    dtype = computed_type(framework, x)
    x = framework.converted(x, COMPLEX_OF.get(dtype, dtype) if operator.inverse else dtype)
    return (
        with_window_array(framework, operator, x, *window)
        if window
        else framework.apply(operator, x)
    )


@functools.lru_cache(maxsize=256)
def _direct_step(
    operator: ShortTime, window: int, dtype: str, shape: Shape, strides: Shape, gpu: int
) -> Step:
    fitted = replace(_fitted(operator, shape, dtype), window=window)
    return step_of(fitted, dtype, shape, strides, gpu)


@uncompiled
def _run(operator: ShortTime, x: Any, window: Any, out: Array | None) -> Array:
    library = library_of(x)
    x, view = take(library, x)
    if operator.inverse and view[1] in COMPLEX_OF:
        x, view = take(library, library.padded(x, view[3], COMPLEX_OF[view[1]]))
    source, dtype, gpu, shape, strides, _ = view
    if hasattr(window, "__cuda_array_interface__"):
        window = window.tolist()
    number, weights = read_window(window, {0: operator.frame})
    step = _direct_step(operator, number, dtype, shape, strides, gpu)
    return perform(step, library, x, source, gpu, out, weights=weights)
