"""The short-time Fourier transform and its inverse."""

from dataclasses import replace
from operator import index
from typing import Any, Literal, TypeAlias, get_args

from . import _core
from ._arguments import Norm, check_choice, either_axes, norm_number, size, thread_count
from ._devices import Device, device_name
from ._frames import call, framing
from ._library import Array
from ._options import Window
from ._stft_by_frames import with_window_array
from ._stft_operator import ShortTime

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
    return call(operator, x, window, out, with_window_array)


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
    operator = replace(operator, inverse=True, samples=0 if length is None else size(length))
    return call(operator, spectra, window, out, with_window_array)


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
    return ShortTime(
        (index(axis),),
        "" if device is None else device_name(device),
        thread_count(workers),
        *framing(frame, hop, n),
        norm=norm_number(norm),
        flags=0,
        window=_core.NO_WINDOW,
        weights="",
        padding=padding,
        samples=0,
        frames=0,
        real=True,
        inverse=False,
    )
