"""What the package needs from a library of arrays, such as NumPy, CuPy, PyTorch or JAX."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._layouts import Shape, common_corner

Array: TypeAlias = Any
Allocator: TypeAlias = Callable[[Array], Array]
# The address of element zero; the type, or "" if the C library cannot read the array as it lies;
# the GPU, or HOST; the shape; the strides, in elements; whether it may be written.
View: TypeAlias = tuple[int, str, int, Shape, Shape, bool]

COMPLEX_OF = {"float16": "complex32", "float32": "complex64", "float64": "complex128"}
REAL_OF = {name: real for real, name in COMPLEX_OF.items()}
# The functions widen other types, as SciPy does. Only a Plan keeps 16 bits.
COMPUTED = frozenset(("float32", "float64", "complex64", "complex128"))
NUMPY_TYPES = {name: np.dtype(name) for name in COMPUTED}  # parsing a name shows in a small call


class Library:
    """The methods use NumPy's interface where they can. `like` is an array on the wanted device."""

    mutable = True
    defers = False  # whether a run is only written into a program, by the method `defer`
    keeps_order = False  # whether a transform's result has its axes in the input's memory order
    waits = False  # whether a run on a GPU must be over when the call returns

    def __init__(self, module: Any) -> None:
        self.module = module

    def is_plain(self, x: Any) -> bool:
        """Whether it is only its values, so that it needs neither `accept` nor an operator."""
        return False

    def accept(self, x: Any) -> Array:
        """The array of the values. Refuses one that carries anything that a run would drop."""
        raise NotImplementedError

    def view(self, x: Array) -> View:
        return _core.view(x)

    def address(self, x: Array) -> int:
        """Of element zero, for less than a view costs."""
        return _core.address(x)

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        """Only a library that `keeps_order` is given strides. They leave no gaps."""
        return np.empty(shape, NUMPY_TYPES.get(dtype, dtype))

    def allocator(self, shape: Shape, dtype: str, strides: Shape, gpu: int) -> Allocator:
        """`empty` as a function of `like` alone, which is on that GPU."""
        return lambda like: self.empty(shape, dtype, like, strides)

    def readable(self, x: Array) -> Array:
        """A copy in the type that SciPy would compute in."""
        if x.dtype.kind not in "fc":
            return x.astype("float64")
        if x.dtype.char in "gG":
            raise TypeError("surefft has no long double; convert to float64 or complex128")
        return x.astype("float32" if x.itemsize == 2 else x.dtype.name)

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        """A copy that is cut, or filled with zeros, to `shape`."""
        copy = self.empty(shape, dtype, x, strides)
        if x.shape == shape:  # Slicing shows in a small call that only converts.
            copy[...] = x
            return copy
        corner = common_corner(x.shape, shape)
        if any(wanted > length for wanted, length in zip(shape, x.shape, strict=True)):
            copy[...] = 0
        copy[corner] = x[corner]
        return copy

    def broadcast(self, x: Array, shape: Shape) -> Array:
        return self.module.broadcast_to(x, shape)

    def conjugate(self, x: Array) -> Array:
        """In place, where arrays are mutable."""
        return self.module.conjugate(x, out=x)

    def holds_integers(self, x: Array) -> bool:
        return x.dtype.kind in "biu"

    def rounded(self, x: Array) -> Array:
        """To the nearest integers, in place where arrays are mutable. Adding 0 turns -0 into 0.

        Where the true values are integers, this removes any error below 1/2, and can at most
        double a larger one. So no caller needs to work out which of the two it has.
        """
        return self.module.add(self.module.rint(x, out=x), 0, out=x)

    def autocasts(self, x: Array) -> bool:
        """Whether the caller has asked for mixed precision on the array's device."""
        return False

    def defer(self, step: Any, arrays: Sequence[Array], weights: bytes) -> Array:
        raise NotImplementedError

    def stream(self, gpu: int) -> int:
        return 0

    def written(self, out: Array) -> None:
        """Tells the library that one of its arrays was changed."""

    def within(self, memory: Array, dtype: str, shape: Shape, strides: Shape) -> Array:
        """A view of a packed line of any type."""
        line = memory.view(dtype)
        steps = [stride * line.itemsize for stride in strides]
        return self.module.lib.stride_tricks.as_strided(line, shape, steps)
