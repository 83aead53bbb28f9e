"""A plan that the caller keeps."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _run
from ._arguments import Integers, Norm, checked_axes, integers, norm_number, thread_count
from ._arrays import (
    COMPLEX_OF,
    HOST,
    REAL_OF,
    Array,
    Shape,
    device_for,
    library_of,
    meaningful,
    view_output,
)


class Plan:
    """Transforms of one shape, in both directions. Any number of threads may run it at once.

    `shape` and `dtype` are the signal's, and a real type means a real transform. Arrays are packed
    row-major, except that a real signal in place has padded rows: `allocate` makes such arrays.
    `measure` times several plans on a GPU, and keeps the fastest.
    """

    def __init__(
        self,
        shape: Integers,
        dtype: DTypeLike,
        axes: Integers = None,
        norm: Norm = None,
        *,
        in_place: bool = False,
        device: str = "cpu",
        workers: int | None = None,
        measure: bool = False,
    ) -> None:
        name = np.dtype(dtype).name
        if name not in COMPLEX_OF and name not in REAL_OF:
            raise TypeError(f"dtype must be float32, float64, complex64 or complex128, not {name}")
        shape, axes = integers(shape, "shape") or (), integers(axes, "axes")
        if axes == ():
            raise ValueError("at least 1 axis must be transformed")
        self._types = (name, COMPLEX_OF.get(name, name))
        self._in_place = in_place
        flags = _run.IN_PLACE * bool(in_place) | _run.MEASURE * bool(measure)
        self._core = _run.CorePlan(
            *_core.plan_create(
                name in COMPLEX_OF,
                self._types[1] == "complex128",
                norm_number(norm),
                flags,
                shape,
                checked_axes(axes or (), len(shape)),
                (),
                (),
                device,
                thread_count(workers),
            )
        )
        self._sides = (self._core.signal, self._core.spectrum)
        self._strides = [meaningful(*side) for side in self._sides]

    @property
    def device(self) -> str:
        """Where the plan runs; of a list of GPUs, the first."""
        return self._core.device

    @property
    def workspace_bytes(self) -> int:
        return self._core.table_bytes + self._core.scratch_bytes

    def __str__(self) -> str:
        return self._core.text

    def allocate(self, like: Array | None = None) -> tuple[Array, Array]:
        """A signal and a spectrum, uninitialised. In place they are two views of one array.

        They are NumPy's, or of the same kind and on the same device as `like`.
        """
        library = library_of(like)
        if not library.mutable:
            raise TypeError("JAX's arrays cannot be written; let forward and inverse allocate")
        (shape, strides), (spectrum_shape, _) = self._sides
        spectrum = library.empty(spectrum_shape, self._types[1], like)
        if not self._in_place:
            return library.empty(shape, self._types[0], like), spectrum
        if self._types[0] in REAL_OF:
            return spectrum, spectrum
        return library.reals_within(spectrum, shape, strides), spectrum

    def forward(self, signal: Array, out: Array | None = None) -> Array:
        """Returns the spectrum. In place, `out` must be given."""
        return self._transform(False, signal, out)

    def inverse(self, spectrum: Array, out: Array | None = None) -> Array:
        """Returns the signal. In place, `out` must be given."""
        return self._transform(True, spectrum, out)

    def _transform(self, inverse: bool, given: Any, out: Array | None) -> Array:
        library = library_of(given)
        x = library.accept(given)
        source, dtype, gpu, shape, strides, _ = library.view(x)
        if dtype != self._types[inverse]:
            raise TypeError(f"the plan reads aligned, native {self._types[inverse]}, not {x.dtype}")
        self._check_layout("the input", inverse, shape, strides)
        device_for(gpu, self.device)
        wanted = self._sides[not inverse][0], self._types[not inverse]
        if out is not None:
            result = out
            to, _, _, shape, strides, _ = view_output(library, out, *wanted, gpu)
            self._check_layout("out", not inverse, shape, strides)
        elif self._in_place:
            raise ValueError("a plan in place needs out: pass both arrays that allocate() gave")
        else:
            result = library.empty(*wanted, x)
            to = library.address(result)

        def work() -> None:
            _run.run(self._core, inverse, library, gpu, source, to, None)

        points = math.prod(shape)
        if points >= _run.LONG_RUN_POINTS and gpu == HOST and out is None:
            _run.run_aside(work, x, result)
        elif points:
            work()
        if out is not None:
            library.written(out)
        return result

    def _check_layout(self, name: str, side: int, shape: Shape, strides: Shape) -> None:
        if shape != self._sides[side][0] or (strides != self._strides[side] and 0 not in shape):
            raise ValueError(
                f"{name} has the shape {shape} and strides {strides}, in elements, but the plan "
                f"has {self._sides[side][0]} and {self._strides[side]}; see allocate()"
            )
