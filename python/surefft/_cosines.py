"""scipy.fft's cosine and sine transforms. Two signatures serve all eight."""

from operator import index
from typing import Any, Protocol

from . import _core
from ._arguments import Integers, Norm, either_axes, integers, orthogonalize_flag, size
from ._devices import Device
from ._functions import publish
from ._job import Family
from ._library import Array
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
        dim: int | None = None,
        bins: int | None = None,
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
        dim: Integers = None,
        bins: Integers = None,
    ) -> Array: ...


def _family(stem: str, type: int, inverse: bool, flags: int) -> Family:
    if not 1 <= type <= 4:
        raise ValueError(f"invalid {stem} type {type}; use 1 to 4")
    return Family((_core.DCT1 if stem == "DCT" else _core.DST1) + type - 1, inverse, flags=flags)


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
        dim: int | None = None,
        bins: int | None = None,
    ) -> Array:
        family = _family(stem, index(type), inverse, orthogonalize_flag(orthogonalize))
        n = None if n is None else size(n)
        axis = index(either_axes(axis, -1, dim))
        return transform(
            family, x, n, axis, norm, overwrite_x, workers, None, out, device, None, bins
        )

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
        dim: Integers = None,
        bins: Integers = None,
    ) -> Array:
        family = _family(stem, index(type), inverse, orthogonalize_flag(orthogonalize))
        s, axes = integers(s, "shape"), integers(either_axes(axes, None, dim), "axes")
        return transform(
            family, x, s, axes, norm, overwrite_x, workers, None, out, device, None, bins
        )

    return (
        publish(one_axis, name, f"{summary} along one axis"),
        publish(many_axes, f"{name}n", f"{summary} over any axes"),
    )


dct, dctn = _pair("dct", "DCT", False, "The cosine transform")
idct, idctn = _pair("idct", "DCT", True, "The inverse cosine transform")
dst, dstn = _pair("dst", "DST", False, "The sine transform")
idst, idstn = _pair("idst", "DST", True, "The inverse sine transform")
