"""scipy.fft's Fourier transforms. Three signatures serve all eighteen."""

from collections.abc import Callable
from operator import index
from typing import Any, Protocol, TypeVar

from ._arguments import Integers, Norm, either_axes, integers, size
from ._core import COMPLEX, REAL
from ._devices import Device
from ._job import Centered, Family
from ._kinds import Kinds
from ._library import Array
from ._transform import transform

_Function = TypeVar("_Function", bound=Callable[..., Any])

BY_NAME: dict[str, Callable[..., Any]] = {}

_HELP = """{summary}, as scipy.fft.{name}.

`x` may be an array of NumPy, CuPy, PyTorch or JAX, and the result is of its kind, on its device.
`out` takes the result, and may lie where `x` does. `device` sends an array on the host through
GPUs, such as "cuda:0". `workers` defaults to all the cores. `dim` is PyTorch's name for the
axis or axes. `bins` says how many bins of the spectrum to keep on each, or for an inverse to use.
"""
_CENTERED_HELP = """
With `centered`, bin 0 lies in the middle, as after fftshift, and `bins` keeps those around it. The
value "signal" puts sample 0 in the middle instead, and "both" does both.
"""
_KINDS_HELP = """
`kinds` has a name for each transformed axis: "fft", "dct1" to "dct4", "dst1" to "dst4", "r2hc",
"hc2r" or "dht". A real transform halves the last axis whose kind is "fft".
"""


class OneAxis(Protocol):
    def __call__(
        self,
        x: Any,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        device: Device = None,
        dim: int | None = None,
        bins: int | None = None,
        centered: Centered = False,
    ) -> Array: ...


class ManyAxes(Protocol):
    def __call__(
        self,
        x: Any,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        device: Device = None,
        kinds: Kinds = None,
        dim: Integers = None,
        bins: Integers = None,
        centered: Centered = False,
    ) -> Array: ...


def publish(function: _Function, name: str, summary: str, more_help: str = "") -> _Function:
    function.__name__ = function.__qualname__ = name
    function.__module__ = "surefft"
    function.__doc__ = _HELP.format(name=name, summary=summary) + more_help
    BY_NAME[name] = function
    return function


def _one_axis(family: Family) -> OneAxis:
    def function(
        x: Any,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        device: Device = None,
        dim: int | None = None,
        bins: int | None = None,
        centered: Centered = False,
    ) -> Array:
        n = None if n is None else size(n)
        axis = index(axis if dim is None else either_axes(axis, -1, dim))
        return transform(
            family, x, n, axis, norm, overwrite_x, workers, plan, out, device, None, bins, centered
        )

    return function


def _many_axes(family: Family, default_axes: Integers) -> ManyAxes:
    def function(
        x: Any,
        s: Integers = None,
        axes: Integers = default_axes,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        device: Device = None,
        kinds: Kinds = None,
        dim: Integers = None,
        bins: Integers = None,
        centered: Centered = False,
    ) -> Array:
        s, axes = integers(s, "shape"), integers(either_axes(axes, default_axes, dim), "axes")
        return transform(
            family, x, s, axes, norm, overwrite_x, workers, plan, out, device, kinds, bins, centered
        )

    return function


def _family(name: str, family: Family, summary: str) -> tuple[OneAxis, ManyAxes, ManyAxes]:
    more_help = _CENTERED_HELP + _KINDS_HELP
    return (
        publish(_one_axis(family), name, f"{summary} along one axis", _CENTERED_HELP),
        publish(_many_axes(family, (-2, -1)), f"{name}2", f"{summary} over two axes", more_help),
        publish(_many_axes(family, None), f"{name}n", f"{summary} over any axes", more_help),
    )


fft, fft2, fftn = _family("fft", Family(COMPLEX), "The Fourier transform")
ifft, ifft2, ifftn = _family("ifft", Family(COMPLEX, inverse=True), "The inverse Fourier transform")
rfft, rfft2, rfftn = _family("rfft", Family(REAL), "Half the spectrum of a real signal")
irfft, irfft2, irfftn = _family(
    "irfft", Family(REAL, inverse=True), "The real signal of half a spectrum"
)
hfft, hfft2, hfftn = _family(
    "hfft",
    Family(REAL, inverse=True, conjugated=True),
    "The real spectrum of half a Hermitian signal",
)
ihfft, ihfft2, ihfftn = _family(
    "ihfft", Family(REAL, conjugated=True), "Half the Hermitian signal of a real spectrum"
)
