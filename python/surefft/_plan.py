"""A plan that the caller keeps."""

import math
from typing import Any, Literal, TypeAlias, get_args

from numpy.typing import DTypeLike

from . import _core, _problem, _run
from ._arguments import (
    Integers,
    Norm,
    byte_limit,
    checked_axes,
    choice_number,
    integers,
    norm_number,
    orthogonalize_flag,
    thread_count,
    type_name,
)
from ._arrays import library_of, readable_as, view_output
from ._callbacks import Callback, Data, checked_callback
from ._devices import HOST, Device, device_for, device_name
from ._kinds import Kinds, axis_kinds, cosine_axes
from ._layouts import Shape, meaningful
from ._library import COMPLEX_OF, REAL_OF, Array
from ._options import Output, Window, on_axes, read_window, spectrum_flags
from ._torch_compiler import uncompiled

Compiling: TypeAlias = Literal["wait", "as-needed", "in-background", "never"]
Direction: TypeAlias = Literal["forward", "inverse"]


class Plan:
    """Transforms of one shape, in both directions. Any number of threads may run it at once.

    `shape` and `dtype` are the signal's, and a real type means a real transform. Arrays are packed
    row-major, except in place, where both lie in one array: `allocate` makes such arrays.
    `measure` times several plans on a GPU, and keeps the fastest. Unless `compile` is "wait", a
    GPU's plan may start on a general kernel, which is slower and gives the same bits.

    `kind` is "fft", "dct1" to "dct4", "dst1" to "dst4", "r2hc", "hc2r" or "dht", or one of those
    for each of `axes`.
    `lengths` are the transform's, which pad the signal, and `bins` are how many of the spectrum's
    are kept; each has a number for every axis in `axes`. `window` multiplies the signal going
    forward. `centered` orders bins as fftshift does. A real `output` has no inverse.

    `memory_limit` is the most bytes that each GPU gives to arrays on the host, which go through it
    in pieces. `grid` is the number of parts along axes 0 and 1 for a list of GPUs.

    `load` and `store` are your own code for the input's and the output's elements. A plan with
    either has one `direction`, which is forward unless you say otherwise.
    """

    @uncompiled
    def __init__(
        self,
        shape: Integers,
        dtype: DTypeLike,
        axes: Integers = None,
        norm: Norm = None,
        *,
        kind: Kinds = "fft",
        orthogonalize: bool | None = None,
        lengths: Integers = None,
        bins: Integers = None,
        window: Window = None,
        centered: bool = False,
        output: Output = "complex",
        load: Callback | None = None,
        store: Callback | None = None,
        direction: Direction | None = None,
        in_place: bool = False,
        device: Device = "cpu",
        grid: Integers = None,
        memory_limit: int | None = None,
        workers: int | None = None,
        measure: bool = False,
        compile: Compiling = "wait",
    ) -> None:
        shape, axes = integers(shape, "shape") or (), integers(axes, "axes")
        if axes == ():
            raise ValueError("at least 1 axis must be transformed")
        axes = checked_axes(axes or tuple(range(len(shape))), len(shape))
        flags = spectrum_flags(output, centered) | orthogonalize_flag(orthogonalize)
        flags |= _core.IN_PLACE * bool(in_place) | _core.MEASURE * bool(measure)
        flags |= _direction_flag(direction)
        self._callbacks = checked_callback(load, "load"), checked_callback(store, "store")
        cosines = cosine_axes(kind, axes)
        fourier = [axis for axis in axes if axis not in cosines]
        self._types = _read_types(type_name(dtype), bool(fourier), output)
        padded = on_axes(integers(lengths, "lengths"), "lengths", axes, len(shape))
        samples = {
            axis: min(shape[axis], (padded or shape)[axis] or shape[axis])
            for axis in fourier or axes
        }
        window_number, weights = read_window(window, samples)
        problem = _problem.Problem(
            _core.COMPLEX if self._types[0] in REAL_OF else _core.REAL,
            _problem.PRECISION_OF[self._types[0]],
            norm_number(norm),
            flags,
            shape,
            axes,
            device_name(device),
            thread_count(workers),
            lengths=padded,
            spectrum_shape=on_axes(integers(bins, "bins"), "bins", axes, len(shape)),
            window=window_number,
            axis_kinds=axis_kinds(cosines, len(shape)),
            grid=_read_grid(grid),
            memory_limit=byte_limit(memory_limit),
        )
        self._in_place = in_place
        codes = tuple(callback._for_core() if callback else None for callback in self._callbacks)
        self._plan = _run.CorePlan(problem, weights, _read_compiling(compile), codes)
        self._value_types = self._types
        by_side = self._callbacks[:: -1 if direction == "inverse" else 1]
        self._types = tuple(
            (callback and callback.dtype) or name
            for callback, name in zip(by_side, self._types, strict=True)
        )
        self._sides = self._plan.sides
        self._strides = [meaningful(side.shape, side.strides) for side in self._sides]

    @property
    def device(self) -> str:
        """Where the plan runs; of a list of GPUs, the first."""
        return self._plan.device

    @property
    def workspace_bytes(self) -> int:
        return self._plan.table_bytes + self._plan.scratch_bytes

    def __str__(self) -> str:
        return _core.plan_text(self._plan.handle)

    def allocate(self, like: Array | None = None) -> tuple[Array, Array]:
        """A signal and a spectrum, uninitialised. In place they are two views of one array.

        They are NumPy's, or of the same kind and on the same device as `like`.
        """
        library = library_of(like)
        if not library.mutable:
            raise TypeError("JAX's arrays cannot be written; let forward and inverse allocate")
        sides = zip(self._types, self._sides, strict=True)
        if self._in_place:
            memory = library.empty((-(-self._sides[0].bytes // 16),), "complex128", like)
            arrays = [
                library.within(memory, dtype, side.shape, side.strides) for dtype, side in sides
            ]
        else:
            arrays = [library.empty(side.shape, dtype, like) for dtype, side in sides]
        return arrays[0], arrays[1]

    def forward(
        self,
        signal: Array,
        out: Array | None = None,
        *,
        load_data: Any = None,
        store_data: Any = None,
    ) -> Array:
        """Returns the spectrum. In place, `out` must be given. The data is for the callbacks."""
        return self._transform(False, signal, out, load_data, store_data)

    def inverse(
        self,
        spectrum: Array,
        out: Array | None = None,
        *,
        load_data: Any = None,
        store_data: Any = None,
    ) -> Array:
        """Returns the signal. In place, `out` must be given. The data is for the callbacks."""
        return self._transform(True, spectrum, out, load_data, store_data)

    @uncompiled
    def _transform(
        self, inverse: bool, given: Any, out: Array | None, load_data: Any, store_data: Any
    ) -> Array:
        data: tuple[Data, ...] = ()
        if any(self._callbacks) or load_data is not None or store_data is not None:
            data = (
                self._bind("load", inverse, load_data),
                self._bind("store", not inverse, store_data),
            )
        library = library_of(given)
        x = library.accept(given)
        source, dtype, gpu, shape, strides, _ = library.view(x)
        if dtype != self._types[inverse]:
            raise TypeError(f"the input must hold {readable_as(self._types[inverse], x)}")
        self._check_layout("the input", inverse, shape, strides)
        device_for(gpu, self.device)
        wanted = self._sides[not inverse].shape, self._types[not inverse]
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
            operation = _core.INVERSE if inverse else _core.FORWARD
            _run.run(self._plan, operation, library, gpu, source, to, _run.NO_FACTORS, None, data)

        points = math.prod(shape)
        # A callback may have effects that the caller sees, so its run never goes on aside.
        if points >= _run.LONG_RUN_POINTS and gpu == HOST and out is None and not data:
            _run.run_aside(work, x, result)
        elif points:
            work()
        if out is not None:
            library.written(out)
        return result

    def _bind(self, role: str, side: int, data: Any) -> Data:
        callback = self._callbacks[role == "store"]
        if callback is not None:
            return callback._bind(role, self._types[side], self._value_types[side], data)
        if data is not None:
            raise ValueError(f"{role}_data is given, but the plan has no {role} callback")
        return Data()

    def _check_layout(self, name: str, side: int, shape: Shape, strides: Shape) -> None:
        if shape != self._sides[side].shape or (strides != self._strides[side] and 0 not in shape):
            raise ValueError(
                f"{name} has the shape {shape} and strides {strides}, in elements, but the plan "
                f"has {self._sides[side].shape} and {self._strides[side]}; see allocate()"
            )


def _read_types(name: str, has_fourier_axis: bool, output: Output) -> tuple[str, ...]:
    """The types of the signal and the spectrum."""
    if name not in _problem.PRECISION_OF:
        raise TypeError(f"dtype must be one of {', '.join(_problem.PRECISION_OF)}; it is {name}")
    if not has_fourier_axis:
        return name, name
    real = REAL_OF.get(name, name)
    if output != "complex":
        return name, real
    if real not in COMPLEX_OF:
        raise TypeError(f"no array holds complex {name}; ask for the power or the magnitude")
    return name, COMPLEX_OF[real]


def _direction_flag(direction: Direction | None) -> int:
    if direction is not None and direction not in get_args(Direction):
        raise ValueError(f'direction must be "forward", "inverse" or None; it is {direction!r}')
    return {None: 0, "forward": _core.FORWARD_ONLY, "inverse": _core.INVERSE_ONLY}[direction]


def _read_compiling(word: Compiling) -> int:
    return 0 if word == "wait" else choice_number("compile", word, get_args(Compiling), "COMPILE_")


def _read_grid(grid: Integers) -> tuple[int, int]:
    parts = integers(grid, "grid")
    if parts is None:
        return 0, 0
    if len(parts) != 2:
        raise ValueError(f"grid must hold the number of parts along axes 0 and 1; it is {parts}")
    return parts[0], parts[1]
