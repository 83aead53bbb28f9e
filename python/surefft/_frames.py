"""What spectrogram, stft and istft share: their operators' fields, and the path of a call.

A plan keeps a window that has a name, or whose weights are fixed and on the host. Any other window
is applied by the framework's own functions, so that it has a gradient too.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from . import _core
from ._arguments import size
from ._arrays import library_of, take, view_input
from ._layouts import Shape
from ._library import COMPUTED, REAL_OF, Array, Library
from ._operator import Framework, Operator, computed_type, framework_of
from ._options import Window, read_window
from ._step import Step, perform
from ._torch_compiler import is_compiling, uncompiled
from ._transform_operator import Transform


@dataclass(frozen=True)
class Framed(Operator):
    """A transform of length `n` of each `frame` samples, which start every `hop`."""

    frame: int
    hop: int
    n: int
    norm: int
    flags: int
    window: int
    weights: str  # the bytes of a custom window, in hexadecimal

    def input_type(self, dtype: str) -> str:
        """The type that an input of `dtype` must first be converted to."""
        return dtype

    def fitted(self, shape: Shape, dtype: str) -> Self:
        """Checks the operator against its input, and fills in what follows from that."""
        raise NotImplementedError

    def step(self, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
        raise NotImplementedError

    def run(self, library: Library, *arrays: Array) -> Array:
        (x,) = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, x, COMPUTED)
        # Steps are remembered outside the cache's limit, so their keys leave out the weights.
        key = replace(self, weights="") if self.weights else self
        step = _step(key, dtype, shape, strides, gpu)
        return perform(step, library, x, source, gpu, None, weights=bytes.fromhex(self.weights))

    def frame_transform(self, axis: int, real: bool, inverse: bool = False) -> Transform:
        """The transform of frames that have already been cut out and lie along `axis`."""
        return Transform(
            (axis,),
            self.device,
            self.threads,
            kinds=(0,),
            samples=(self.frame,),
            lengths=(self.n,),
            bins=(self.n // 2 + 1 if real else self.n,),
            real=real,
            inverse=inverse,
            norm=self.norm,
            flags=self.flags & _core.CENTERED,
            window=_core.NO_WINDOW if self.weights else self.window,
        )


def framing(frame: int, hop: int | None, n: int | None) -> tuple[int, int, int]:
    """Checks the three, and fills in the defaults."""
    frame = size(frame)
    hop = (frame + 1) // 2 if hop is None else size(hop)
    n = frame if n is None else size(n)
    if frame < 1:
        raise ValueError(f"frame must be at least 1; it is {frame}")
    if hop < 1:
        raise ValueError(f"hop must be at least 1; it is {hop}")
    if n < frame:
        raise ValueError(f"n must be at least the frame's {frame} samples; it is {n}")
    return frame, hop, n


def call(
    operator: Framed,
    x: Any,
    window: Window,
    out: Array | None,
    with_window_array: Callable[[Framework, Any, Array, Array], Array],
) -> Array:
    """The operator has no window yet. The last argument serves a window that no plan can keep."""
    on_gpu = getattr(window, "is_cuda", False)
    framework = framework_of(x, window, always=on_gpu) if out is None else None
    if framework is None:
        return _run(operator, x, window, out)
    dtype = operator.input_type(computed_type(framework, x))
    operator = operator.fitted(framework.shape_of(x), dtype)
    if not on_gpu and _is_fixed(framework, window):
        number, weights = read_window(window, {0: operator.frame})
        text = weights.hex() if number == _core.CUSTOM_WINDOW else ""
        return framework.compose(_apply, replace(operator, window=number, weights=text), x)
    window = framework.asarray(window, REAL_OF.get(dtype, dtype), x)
    if window.shape != (operator.frame,):
        raise ValueError(
            f"window must be a name or {operator.frame} weights; its shape is {window.shape}"
        )
    return framework.compose(with_window_array, operator, framework.converted(x, dtype), window)


def _is_fixed(framework: Framework, window: Window) -> bool:
    if window is None or isinstance(window, str) or framework.is_constant(window):
        return True
    return not is_compiling() and framework_of(window) is None


def _apply(framework: Framework, operator: Framed, x: Array) -> Array:
    dtype = operator.input_type(computed_type(framework, x))
    return framework.apply(operator, framework.converted(x, dtype))


@uncompiled
def _run(operator: Framed, x: Any, window: Any, out: Array | None) -> Array:
    library = library_of(x)
    x, view = take(library, x)
    if (wanted := operator.input_type(view[1])) != view[1]:
        x, view = take(library, library.padded(x, view[3], wanted))
    source, dtype, gpu, shape, strides, _ = view
    if hasattr(window, "__cuda_array_interface__"):
        window = library_of(window).accept(window).tolist()
    number, weights = read_window(window, {0: operator.frame})
    step = _fitted_step(operator, number, dtype, shape, strides, gpu)
    return perform(step, library, x, source, gpu, out, weights=weights)


@functools.lru_cache(maxsize=256)
def _step(operator: Framed, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
    return operator.step(dtype, shape, strides, gpu)


@functools.lru_cache(maxsize=256)
def _fitted_step(
    operator: Framed, window: int, dtype: str, shape: Shape, strides: Shape, gpu: int
) -> Step:
    return replace(operator.fitted(shape, dtype), window=window).step(dtype, shape, strides, gpu)
