"""What differs between NumPy, CuPy, PyTorch and JAX. Only one that is in use is ever imported."""

import functools
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _graphs, _torch

Array: TypeAlias = Any
Allocator: TypeAlias = Callable[[Array], Array]
Shape: TypeAlias = tuple[int, ...]
# The address of element zero; the type, or "" if the C library cannot read the array as it lies;
# the GPU, or HOST; the shape; the strides, in elements; whether it may be written.
View: TypeAlias = tuple[int, str, int, Shape, Shape, bool]
# True where a value is masked, or None if none is.
Mask: TypeAlias = NDArray[np.bool_] | None

COMPLEX_OF = {"float16": "complex32", "float32": "complex64", "float64": "complex128"}
REAL_OF = {name: real for real, name in COMPLEX_OF.items()}
# The functions widen other types, as SciPy does. Only a Plan keeps 16 bits.
COMPUTED = frozenset(("float32", "float64", "complex64", "complex128"))
_NUMPY_TYPES = {name: np.dtype(name) for name in COMPUTED}  # parsing a name shows in a small call
_NUMBERS = frozenset((bool, int, float, complex, *np.sctypeDict.values()))


class Library:
    """NumPy's ways, from which the others depart. `like` is an array on the wanted device."""

    mutable = True
    defers = False  # whether a run is only written into a program, by the method `defer`
    keeps_order = False  # whether a transform's result has its axes in the input's memory order
    waits = False  # whether a run on a GPU must be over when the call returns

    def __init__(self, module: Any) -> None:
        self.module = module

    def is_plain(self, x: Any) -> bool:
        """Whether it is only its values, so that it needs neither `accept` nor an operator."""
        return type(x) is np.ndarray

    def accept(self, x: Any) -> Array:
        """The array of the values. Refuses one that carries anything that a run would drop."""
        return x if type(x) is np.ndarray else host_array(x)

    def view(self, x: Array) -> View:
        return _core.view(x)

    def address(self, x: Array) -> int:
        """Of element zero, for less than a view costs."""
        return _core.address(x)

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        """Only a library that `keeps_order` is given strides. They leave no gaps."""
        return np.empty(shape, _NUMPY_TYPES.get(dtype, dtype))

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


class CuPy(Library):
    keeps_order = True

    def is_plain(self, x: Array) -> bool:
        return bool(x.dtype.isnative)

    def accept(self, x: Array) -> Array:
        if not x.dtype.isnative:
            raise TypeError(f"CuPy cannot compute with the byte order of {x.dtype.str}")
        return x

    def view(self, x: Array) -> View:
        # With -1 nothing waits, since the run goes on the current stream.
        address, dtype, _, shape, strides, _ = _core.view(x.__dlpack__(stream=-1))
        if not x.flags.c_contiguous:  # its own strides are sure to keep their signs
            strides = meaningful(shape, tuple(step // x.itemsize for step in x.strides))
            dtype = dtype if _has_whole_strides(x) else ""
        # Some releases export all managed memory as if it were the first GPU's.
        return address, dtype, x.device.id, shape, strides, True

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        with self._beside(like):
            array = self.module.empty(shape, dtype)
            if not strides:
                return array
            steps = [stride * array.itemsize for stride in strides]
            return self.module.ndarray(shape, dtype, array.data, steps)

    def readable(self, x: Array) -> Array:
        with self._beside(x):
            return super().readable(_aligned(x))

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        with self._beside(x):
            return super().padded(_aligned(x), shape, dtype, strides)

    def conjugate(self, x: Array) -> Array:
        with x.device:
            return super().conjugate(x)

    def rounded(self, x: Array) -> Array:
        with x.device:
            return super().rounded(x)

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)

    def _beside(self, x: Array) -> AbstractContextManager[object]:
        """CuPy works on the current device. Only on the array's own is that in order with a run."""
        device: AbstractContextManager[object] = x.device
        stream = self.stream(x.device.id)
        held = _graphs.holdings(stream)
        return device if held is None else self._for_graph(device, stream, held)

    @contextmanager
    def _for_graph(self, device: Any, stream: int, held: _graphs.Holdings) -> Iterator[None]:
        """Allocates memory that the graph keeps, as PyTorch does by itself.

        CuPy's own pool would give a freed array's memory to others, which each replay overwrites.
        A second MemoryPool does not serve, because it never returns its free blocks when it dies.
        """
        cuda = self.module.cuda
        usual = held.setdefault("allocator", cuda.get_allocator())

        def allocate(size: int) -> Any:
            shared = _graphs.SharedBlock(held, stream, size, usual)
            memory = cuda.UnownedMemory(shared.block.ptr, size, shared, shared.block.device_id)
            return cuda.MemoryPointer(memory, 0)

        with device, cuda.using_allocator(allocate):
            yield


def _has_whole_strides(x: Array) -> bool:
    return not any(n > 1 and step % x.itemsize for n, step in zip(x.shape, x.strides, strict=True))


def _aligned(x: Array) -> Array:
    """CuPy's kernels fault on an element that is not aligned to its size, so bytes are copied."""
    if x.data.ptr % x.itemsize == 0 and _has_whole_strides(x):
        return x
    return x[..., None].view("uint8").copy().view(x.dtype)[..., 0]


class Torch(Library):
    keeps_order = True

    def __init__(self, module: Any) -> None:
        """What every call needs is looked up once, and not wrapped in a method."""
        super().__init__(module)
        self.is_plain = _torch.plainness(module)  # type: ignore[method-assign]
        self.address = module.Tensor.data_ptr  # type: ignore[method-assign]
        # The public current_stream() builds an object, which costs more than a launch.
        self.stream = getattr(module._C, "_cuda_getCurrentRawStream", None)  # type: ignore[method-assign, assignment]
        self._export = module.to_dlpack
        self._types = vars(module)

    def accept(self, x: Array) -> Array:
        if self.is_plain(x):
            return x
        _torch.check_values_alone(self.module, x)
        # DLPack cannot tell of a conjugation or a negation that is only pending.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def view(self, x: Array) -> View:
        return _core.view(self._export(x))

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        # This is a microsecond faster than new_empty.
        return like.new_empty_strided(shape, strides or _row_major(shape), dtype=self._types[dtype])

    def allocator(self, shape: Shape, dtype: str, strides: Shape, gpu: int) -> Allocator:
        usual = super().allocator(shape, dtype, strides, gpu)
        if gpu < 0:
            return usual
        # Compiled programs allocate by this function, which takes half the time of the public ones.
        empty, current_gpu = (
            self.module._C._dynamo.guards._empty_strided_cuda,
            self.module._C._cuda_getDevice,
        )
        tensor, steps, element = (
            self.module.Tensor,
            strides or _row_major(shape),
            self._types[dtype],
        )

        def allocate(like: Array) -> Array:
            if type(like) is tensor and current_gpu() == gpu:
                return empty(shape, steps, element)
            return usual(like)

        return allocate

    def readable(self, x: Array) -> Array:
        if x.is_complex():
            return x.to(self.module.promote_types(x.dtype, self.module.complex64), copy=True)
        narrow = x.is_floating_point() and x.element_size() < 8
        return x.to(self.module.float32 if narrow else self.module.float64, copy=True)

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical_()

    def holds_integers(self, x: Array) -> bool:
        return not (x.is_floating_point() or x.is_complex())

    def rounded(self, x: Array) -> Array:
        (self.module.view_as_real(x) if x.is_complex() else x).round_().add_(0)
        return x

    def autocasts(self, x: Array) -> bool:
        return bool(self.module.is_autocast_enabled("cuda" if x.is_cuda else "cpu"))

    def within(self, memory: Array, dtype: str, shape: Shape, strides: Shape) -> Array:
        return memory.view(getattr(self.module, dtype)).as_strided(shape, strides)

    def written(self, out: Array) -> None:
        # So that autograd notices if it had saved the tensor that was overwritten.
        self.module.autograd.graph.increment_version(out)


class Jax(Library):
    """For calls that are no operators. A run waits for its arrays, and JAX for the run."""

    mutable = False
    waits = True

    def accept(self, x: Array) -> Array:
        if isinstance(x, self.module.core.Tracer):
            raise TypeError(
                "this call of surefft cannot be traced, though its functions can; make it "
                "outside jit, grad and vmap"
            )
        return x

    def view(self, x: Array) -> View:
        return _core.view(x.block_until_ready().__dlpack__())

    def address(self, x: Array) -> int:
        return self.view(x)[0]

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        # JAX would hand over an array of half the size, which a run would write past.
        if self.module.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX makes no {dtype} while jax_enable_x64 is off; turn it on")
        # Inside jit the new array is a tracer, even if `like` is a constant.
        return self.accept(self.module.numpy.zeros(shape, dtype, device=like.device))

    def readable(self, x: Array) -> Array:
        narrow = self.module.numpy.issubdtype(x.dtype, self.module.numpy.floating)
        return self.accept(x.astype("float32" if narrow else float))

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        corner = common_corner(x.shape, shape)
        return self.empty(shape, dtype, x).at[corner].set(x[corner].astype(dtype))

    def conjugate(self, x: Array) -> Array:
        return x.conj()

    def rounded(self, x: Array) -> Array:
        return x.round() + 0


def meaningful(shape: Shape, strides: Shape) -> Shape:
    """Strides as _core.view gives them."""
    return tuple(0 if n == 1 else stride for n, stride in zip(shape, strides, strict=True))


def memory_order(shape: Shape, strides: Shape) -> Shape:
    """The axes from the outermost in memory to the innermost, or () if that is row-major.

    An axis that has one element, or repeats one, says nothing of the order and keeps its place.
    """
    places = [axis for axis, n in enumerate(shape) if n > 1 and strides[axis] != 0]
    ordered: list[int] = []
    for axis in places:  # An insertion sort only compares, so the sizes may be symbols.
        outer = [other for other in ordered if abs(strides[other]) >= abs(strides[axis])]
        ordered.insert(len(outer), axis)
    if ordered == places:
        return ()
    moved = dict(zip(places, ordered, strict=True))
    return tuple(moved.get(axis, axis) for axis in range(len(shape)))


def packed_strides(shape: Shape, order: Shape) -> Shape:
    """Those of an array without gaps, whose axes lie in the order that `memory_order` gives."""
    strides, size = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = size
        size *= max(shape[axis], 1)
    return tuple(strides)


@functools.lru_cache(maxsize=1024)
def _row_major(shape: Shape) -> Shape:
    return packed_strides(shape, ())


def common_corner(one: Shape, other: Shape) -> tuple[slice, ...]:
    return tuple(slice(min(lengths)) for lengths in zip(one, other, strict=True))


NUMPY = Library(np)
_OTHERS = (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch), ("jax", "Array", Jax))
_by_type: dict[type, Library] = {np.ndarray: NUMPY}


def library_of(x: Any) -> Library:
    """Whatever no other library owns is left to numpy.asarray."""
    if known := _by_type.get(type(x)):
        return known
    for name, array, library in _OTHERS:
        if (module := sys.modules.get(name)) and isinstance(x, getattr(module, array)):
            return _by_type.setdefault(type(x), library(module))
    return NUMPY


def split_mask(x: Any) -> tuple[NDArray[Any], Mask]:
    """As numpy.asarray, which would drop masks and tangents, also those of a list's items."""
    if (library := library_of(x)) is not NUMPY:
        return np.asarray(library.accept(x)), None
    listed = isinstance(x, Sequence) and not isinstance(x, str | bytes | memoryview)
    if listed and not _NUMBERS.issuperset(map(type, x)):
        items = [split_mask(item) for item in x]
        values = np.asarray([part for part, _ in items])
        if all(mask is None for _, mask in items):
            return values, None
        masks = [np.zeros(part.shape, bool) if mask is None else mask for part, mask in items]
        return values, np.array(masks)
    array = np.asanyarray(x)
    mask = getattr(array, "mask", None)
    if mask is None or not np.any(mask):
        return np.asarray(array), None
    if np.shape(mask) != array.shape:
        raise ValueError(
            f"the array has the shape {array.shape}, but its mask has {np.shape(mask)}; "
            "make windows of the values and of the mask separately"
        )
    return np.asarray(array), mask


def host_array(x: Any) -> NDArray[Any]:
    values, mask = split_mask(x)
    if mask is not None:
        raise ValueError(
            f"{np.count_nonzero(mask)} of the array's values are masked, and surefft would use "
            "what lies under the mask; say what they are, as with array.filled(0)"
        )
    return values


def take(library: Library, x: Any, dtypes: Container[str] = COMPUTED) -> tuple[Array, View]:
    """The array that the C library is to read, which is `x` itself if that can be."""
    x = library.accept(x)
    view = library.view(x)
    if view[1] not in dtypes:
        x = library.readable(x)
        view = library.view(x)
    return x, view


def view_input(library: Library, x: Array, dtypes: Container[str]) -> View:
    """For an operator, whose caller may be a stored program that is given the wrong array."""
    view = library.view(x)
    if view[1] not in dtypes:
        raise TypeError(f"the operator cannot read this array of {x.dtype} as it lies")
    return view


def take_noting_integers(library: Library, x: Any) -> tuple[Array, View, bool]:
    """As `take`, and also whether `x` had an integer type before that converted it."""
    x = library.accept(x)
    return *take(library, x), library.holds_integers(x)


def view_output(library: Library, out: Array, shape: Shape, dtype: str, gpu: int) -> View:
    if not library.mutable:
        raise TypeError("JAX's arrays cannot be written; leave out unset")
    if not _is_of(library, out):
        raise TypeError(f"out must be the same kind of array as the input, not {type(out)}")
    if library.accept(out) is not out and library is not NUMPY:
        raise TypeError("out has a pending conjugation or negation; pass a plain tensor")
    view = library.view(out)
    if view[1] != dtype:
        raise TypeError(f"out must hold {readable_as(dtype, out)}")
    if view[3] != shape:
        raise ValueError(f"out must have the shape {shape}; it has {view[3]}")
    if view[2] != gpu:
        raise ValueError("out must be on the same device as the input")
    if not view[5]:
        raise ValueError("out is read-only")
    return view


def _is_of(library: Library, out: Array) -> bool:
    if library is NUMPY:
        return isinstance(out, np.ndarray)
    return type(library_of(out)) is type(library)


def readable_as(dtype: str, x: Array) -> str:
    """The end of a message about an array that the C library cannot use as it lies."""
    return f"aligned, native {dtype}, with strides of whole elements; it holds {x.dtype}"
