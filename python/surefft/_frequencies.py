"""scipy.fft's helpers: the bins' frequencies, their order, and lengths that are fast."""

import sys
from operator import index
from typing import Any

import numpy as np

from ._arguments import Integers, checked_axis, either_axes, integers, size
from ._arrays import host_array
from ._library import Array


def fftshift(x: Any, axes: Integers = None, *, dim: Integers = None) -> Array:
    """Moves bin 0 to the middle of each of `axes`. A transform's `centered` saves this copy."""
    return _shifted(x, either_axes(axes, None, dim), 1)


def ifftshift(x: Any, axes: Integers = None, *, dim: Integers = None) -> Array:
    """Undoes fftshift."""
    return _shifted(x, either_axes(axes, None, dim), -1)


def _shifted(x: Any, axes: Integers, sign: int) -> Array:
    module = _module_of(x)
    if module is np and not isinstance(x, np.ndarray):  # Rolling a masked array keeps its mask.
        x = host_array(x)
    given = integers(axes, "axes")
    chosen = [checked_axis(axis, x.ndim) for axis in (range(x.ndim) if given is None else given)]
    if not chosen:
        return x
    return module.roll(x, [sign * (x.shape[axis] // 2) for axis in chosen], chosen)


def _module_of(value: Any) -> Any:
    """The module of arrays of the library that an array or a device belongs to."""
    if (torch := sys.modules.get("torch")) and isinstance(value, (torch.Tensor, torch.device)):
        return torch
    if (cupy := sys.modules.get("cupy")) and isinstance(value, (cupy.ndarray, cupy.cuda.Device)):
        return cupy
    if (jax := sys.modules.get("jax")) and isinstance(value, (jax.Array, jax.Device)):
        return jax.numpy
    return np


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequency of each bin of fft, for `n` samples that are `d` apart.

    The array is of the module `xp`, or else of the library whose `device` is given, or NumPy's.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """As fftfreq, for the bins of rfft."""
    return _frequencies("rfftfreq", n, d, xp, device)


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any) -> Array:
    if size(n) < 1:
        raise ValueError(f"n must be at least 1; it is {n}")
    module = _module_of(device) if xp is None else xp
    function = getattr(module.fft, name)
    if device is None or (module is np and device == "cpu"):
        return function(size(n), d)
    if module is np:
        raise ValueError(f"pass an array's own device, or its module as xp; device is {device!r}")
    if module.__name__ == "cupy":
        with device:
            return function(size(n), d)
    return function(size(n), d, device=device)


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` on that has no prime factor above 11, or above 5 if `real`.

    These are SciPy's lengths. Any other length works too.
    """
    target = index(target)
    if not 0 <= target < 1 << 62:
        raise ValueError(f"target must be from 0 to 2**62 - 1; it is {target}")
    if target == 0:
        return 0
    odd_parts = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for part in odd_parts:  # The list grows, so this reaches every power of the prime.
            if part < target:
                odd_parts.append(part * prime)
    return min(part << ((target - 1) // part).bit_length() for part in odd_parts)
