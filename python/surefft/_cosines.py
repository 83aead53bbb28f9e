"""scipy.fft's cosine and sine transforms. Two signatures serve all eight."""

import functools
from operator import index
from typing import Any, Protocol

from ._arguments import Family, Integers, Norm, integers, orthogonalize_flag
from ._arrays import Array
from ._functions import publish
from ._problem import DCT1, DST1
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
        device: str | None = None,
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
        device: str | None = None,
    ) -> Array: ...


@functools.cache
def _family(first: int, type: int, inverse: bool, flags: int) -> Family:
    if not 1 <= type <= 4:
        raise ValueError(f"invalid {'DCT' if first == DCT1 else 'DST'} type {type}; use 1 to 4")
    return Family(first + type - 1, inverse, flags=flags)


def _pair(name: str, first: int, inverse: bool, summary: str) -> tuple[OneAxis, ManyAxes]:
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
        device: str | None = None,
    ) -> Array:
        family = _family(first, index(type), inverse, orthogonalize_flag(orthogonalize))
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
        device: str | None = None,
    ) -> Array:
        family = _family(first, index(type), inverse, orthogonalize_flag(orthogonalize))
        s, axes = integers(s, "shape"), integers(axes, "axes")
        return transform(family, x, s, axes, norm, overwrite_x, workers, None, out, device)

    return (
        publish(one_axis, name, f"{summary} along one axis"),
        publish(many_axes, f"{name}n", f"{summary} over any axes"),
    )


dct, dctn = _pair("dct", DCT1, False, "The cosine transform")
idct, idctn = _pair("idct", DCT1, True, "The inverse cosine transform")
dst, dstn = _pair("dst", DST1, False, "The sine transform")
idst, idstn = _pair("idst", DST1, True, "The inverse sine transform")
