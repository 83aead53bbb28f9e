"""What differs between NumPy, CuPy, PyTorch and JAX. Only one that is in use is ever imported."""

import sys
from typing import Any, TypeAlias

import numpy as np

from . import _core

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
# The address of element zero; the type, or "" if the C library cannot read the array as it lies;
# the GPU, or HOST; the shape; the strides, in elements; whether it may be written.
View: TypeAlias = tuple[int, str, int, Shape, Shape, bool]

HOST = -1
COMPLEX_OF = {"float16": "complex32", "float32": "complex64", "float64": "complex128"}
REAL_OF = {name: real for real, name in COMPLEX_OF.items()}
# The functions widen other types, as SciPy does. Only a Plan keeps 16 bits.
COMPUTED = frozenset(("float32", "float64", "complex64", "complex128"))
_NUMPY_TYPES = {name: np.dtype(name) for name in COMPUTED}  # parsing a name shows in a small call


class Library:
    """NumPy's ways, from which the others depart. `like` is an array on the wanted device."""

    mutable = True
    waits = False  # whether a run on a GPU must be over when the call returns

    def __init__(self, module: Any) -> None:
        self.module = module

    def accept(self, x: Any) -> Array:
        return np.asarray(x)

    def view(self, x: Array) -> View:
        return _core.view(x)

    def address(self, x: Array) -> int:
        """Of element zero, for less than a view costs."""
        return _core.address(x)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        return np.empty(shape, _NUMPY_TYPES.get(dtype, dtype))

    def readable(self, x: Array) -> Array:
        """A copy in the type that SciPy would compute in."""
        if x.dtype.kind not in "fc":
            return x.astype("float64")
        if x.dtype.char in "gG":
            raise TypeError("surefft has no long double; convert to float64 or complex128")
        return x.astype("float32" if x.itemsize == 2 else x.dtype.name)

    def padded(self, x: Array, shape: Shape, dtype: str) -> Array:
        """A copy that is cut, or filled with zeros, to `shape`."""
        copy = self.empty(shape, dtype, x)
        corner = common_corner(x.shape, shape)
        if any(wanted > length for wanted, length in zip(shape, x.shape, strict=True)):
            copy[...] = 0
        copy[corner] = x[corner]
        return copy

    def conjugate(self, x: Array) -> Array:
        """In place, where arrays are mutable."""
        return self.module.conjugate(x, out=x)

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
    """CuPy works on the current device. Only on the array's own is that in order with a run."""

    def accept(self, x: Array) -> Array:
        return x

    def view(self, x: Array) -> View:
        # With -1 nothing waits, since the run goes on the current stream.
        address, dtype, _, shape, strides, _ = _core.view(x.__dlpack__(stream=-1))
        if not x.flags.c_contiguous:  # its own strides are sure to keep their signs
            strides = meaningful(shape, tuple(step // x.itemsize for step in x.strides))
        # Some releases export all managed memory as if it were the first GPU's.
        return address, dtype, x.device.id, shape, strides, True

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        with like.device:
            return self.module.empty(shape, dtype)

    def readable(self, x: Array) -> Array:
        with x.device:
            return super().readable(x)

    def padded(self, x: Array, shape: Shape, dtype: str) -> Array:
        with x.device:
            return super().padded(x, shape, dtype)

    def conjugate(self, x: Array) -> Array:
        with x.device:
            return super().conjugate(x)

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)


class Torch(Library):
    def accept(self, x: Array) -> Array:
        if x.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError(
                "surefft computes no gradients, and this tensor requires them; "
                "pass tensor.detach(), or use torch.fft"
            )
        # DLPack cannot tell of a conjugation or a negation that is only pending.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def view(self, x: Array) -> View:
        return _core.view(self.module.to_dlpack(x))

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        return like.new_empty(shape, dtype=getattr(self.module, dtype))

    def readable(self, x: Array) -> Array:
        if x.is_complex():
            return x.to(self.module.promote_types(x.dtype, self.module.complex64), copy=True)
        narrow = x.is_floating_point() and x.element_size() < 8
        return x.to(self.module.float32 if narrow else self.module.float64, copy=True)

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical_()

    def stream(self, gpu: int) -> int:
        # The public current_stream() builds an object, which costs more than a launch.
        return int(self.module._C._cuda_getCurrentRawStream(gpu))

    def within(self, memory: Array, dtype: str, shape: Shape, strides: Shape) -> Array:
        return memory.view(getattr(self.module, dtype)).as_strided(shape, strides)

    def written(self, out: Array) -> None:
        # So that autograd notices if it had saved the tensor that was overwritten.
        self.module.autograd.graph.increment_version(out)


class Jax(Library):
    """JAX shows no stream, so a run waits for its arrays, and JAX for the run."""

    mutable = False
    waits = True

    def accept(self, x: Array) -> Array:
        if isinstance(x, self.module.core.Tracer):
            raise TypeError("surefft cannot be traced; call it outside jit, grad and vmap")
        return x

    def view(self, x: Array) -> View:
        return _core.view(x.block_until_ready().__dlpack__())

    def address(self, x: Array) -> int:
        return self.view(x)[0]

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        # JAX would hand over an array of half the size, which a run would write past.
        if self.module.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX makes no {dtype} while jax_enable_x64 is off; turn it on")
        return self.module.numpy.zeros(shape, dtype, device=like.device)

    def readable(self, x: Array) -> Array:
        narrow = self.module.numpy.issubdtype(x.dtype, self.module.numpy.floating)
        return x.astype("float32" if narrow else float)

    def padded(self, x: Array, shape: Shape, dtype: str) -> Array:
        corner = common_corner(x.shape, shape)
        return self.empty(shape, dtype, x).at[corner].set(x[corner].astype(dtype))

    def conjugate(self, x: Array) -> Array:
        return x.conj()


def meaningful(shape: Shape, strides: Shape) -> Shape:
    """Strides as _core.view gives them."""
    return tuple(0 if n == 1 else stride for n, stride in zip(shape, strides, strict=True))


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


def take(library: Library, x: Any) -> tuple[Array, View]:
    """The array that the C library is to read, which is `x` itself if that can be."""
    x = library.accept(x)
    view = library.view(x)
    if view[1] not in COMPUTED:
        x = library.readable(x)
        view = library.view(x)
    return x, view


def view_output(library: Library, out: Array, shape: Shape, dtype: str, gpu: int) -> View:
    if not library.mutable:
        raise TypeError("JAX's arrays cannot be written; leave out unset")
    if not _is_of(library, out):
        raise TypeError(f"out must be the same kind of array as the input, not {type(out)}")
    view = library.view(out)
    if view[1] != dtype:
        raise TypeError(f"out must hold aligned, native {dtype}; it holds {out.dtype}")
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
    return type(library_of(out)) is type(library) and library.accept(out) is out


def device_for(gpu: int, device: str | None) -> str:
    """An array on a GPU is transformed there; one on the host, where `device` says."""
    if gpu == HOST:
        return "cpu" if device is None else device
    own = f"cuda:{gpu}"
    if device not in (None, "auto", "cuda", own):
        raise ValueError(f"the array is on {own}, but device is {device!r}; move the array")
    return own
