"""The short-time transform and its inverse with a window that no plan can keep.

Such a window is on a GPU, or is being learnt or traced. The frames are then made, weighted and
added by the framework's own functions, around an ordinary transform.
"""

from . import _core
from ._library import Array
from ._operator import Framework
from ._stft_operator import ShortTime


def with_window_array(framework: Framework, operator: ShortTime, x: Array, window: Array) -> Array:
    """It works along the last axes, to which it moves those of the operator."""
    axis = operator.axes[-1]
    transform = operator.frame_transform(-1, operator.real, operator.inverse)
    for _ in operator.axes:
        x = _moved(x, operator.axes[0], -1)
    if not operator.inverse:
        frames = framework.frames(_padded(framework, operator, x), -1, operator.frame, operator.hop)
        spectra = framework.apply(transform, frames * window)
        return _moved(_moved(spectra, -1, axis - 1), -1, axis - 1)
    sums = _added(framework, operator, framework.apply(transform, x) * window)
    weights = _added(
        framework, operator, framework.broadcast(window * window, (operator.frames, operator.frame))
    )
    signal = _extended(framework, sums / weights, 0, operator.samples - sums.shape[-1])
    return _moved(signal, -1, axis)


def _moved(x: Array, source: int, to: int) -> Array:
    """As numpy.moveaxis, for axes that count from the end."""
    step = 1 if source < to else -1
    for axis in range(source, to, step):
        x = x.swapaxes(axis, axis + step)
    return x


def _extended(framework: Framework, x: Array, before: int, after: int) -> Array:
    """With zeros at the two ends of the last axis."""
    zero = framework.asarray(0, framework.type_of(x), x)
    ends = [framework.broadcast(zero, (*x.shape[:-1], count)) for count in (before, after)]
    return framework.joined([ends[0], x, ends[1]]) if before or after else x


def _padded(framework: Framework, operator: ShortTime, x: Array) -> Array:
    count, padding = operator.before(), operator.padding
    if padding == _core.PAD_ZEROS or count == 0:
        return _extended(framework, x, count, count)
    least = {_core.PAD_EDGE: 1, _core.PAD_WRAP: count}.get(padding, count + 1)
    if operator.samples < least:
        raise ValueError(f"x must have at least {least} samples to take its padding from")
    edges = [x[..., :1], x[..., -1:]]
    if padding == _core.PAD_EDGE:
        ends = [framework.broadcast(edge, (*x.shape[:-1], count)) for edge in edges]
    elif padding == _core.PAD_WRAP:
        ends = [x[..., -count:], x[..., :count]]
    else:
        ends = [
            framework.flipped(x[..., 1 : count + 1]),
            framework.flipped(x[..., -count - 1 : -1]),
        ]
    if padding == _core.PAD_ODD:
        ends = [2 * edge - end for edge, end in zip(edges, ends, strict=True)]
    return framework.joined([ends[0], x, ends[1]])


def _added(framework: Framework, operator: ShortTime, frames: Array) -> Array:
    """The overlapping frames added up, in a fixed order, as far as they reach into the signal."""
    frame, hop = operator.frame, operator.hop
    overlap = -(-frame // hop)
    if hop > frame and operator.frames > 1:
        raise ValueError(
            f"frames of {frame} samples every {hop} cannot be inverted; use a shorter hop"
        )
    frames = _extended(framework, frames, 0, overlap * hop - frame)
    lines = [
        frames[..., i * hop : (i + 1) * hop].reshape((*frames.shape[:-2], -1))
        for i in range(overlap)
    ]
    total: Array = sum(
        _extended(framework, line, i * hop, (overlap - 1 - i) * hop) for i, line in enumerate(lines)
    )
    end = min(operator.before() + operator.samples, (operator.frames - 1) * hop + frame)
    return total[..., operator.before() : end]
