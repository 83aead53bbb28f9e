"""scipy.fft's cosine and sine transforms. Two signatures serve all eight."""

import functools
from operator import index
from typing import Any, Protocol

from . import _core
from ._arguments import Family, Integers, Norm, integers, orthogonalize_flag
from ._arrays import Array
from ._devices import Device
from ._functions import publish
from ._transform import transform


class OneAxis(Protocol):
    def __call__(
        self,
        x: Any,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        device: Device = None,
    ) -> Array: ...


class ManyAxes(Protocol):
    def __call__(
        self,
        x: Any,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        device: Device = None,
    ) -> Array: ...


@functools.cache
def _family(stem: str, type: int, inverse: bool, flags: int) -> Family:
    if not 1 <= type <= 4:
        raise ValueError(f"invalid {stem} type {type}; use 1 to 4")
    return Family(getattr(_core, f"{stem}{type}"), inverse, flags=flags)


def _pair(name: str, stem: str, inverse: bool, summary: str) -> tuple[OneAxis, ManyAxes]:
    def one_axis(
        x: Any,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        device: Device = None,
    ) -> Array:
        family = _family(stem, index(type), inverse, orthogonalize_flag(orthogonalize))
        n = None if n is None else index(n)
        return transform(family, x, n, index(axis), norm, overwrite_x, workers, None, out, device)

    def many_axes(
        x: Any,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        device: Device = None,
    ) -> Array:
        family = _family(stem, index(type), inverse, orthogonalize_flag(orthogonalize))
        s, axes = integers(s, "shape"), integers(axes, "axes")
        return transform(family, x, s, axes, norm, overwrite_x, workers, None, out, device)

    return (
        publish(one_axis, name, f"{summary} along one axis"),
        publish(many_axes, f"{name}n", f"{summary} over any axes"),
    )


dct, dctn = _pair("dct", "DCT", False, "The cosine transform")
idct, idctn = _pair("idct", "DCT", True, "The inverse cosine transform")
dst, dstn = _pair("dst", "DST", False, "The sine transform")
idst, idstn = _pair("idst", "DST", True, "The inverse sine transform")
