"""CuPy's arrays."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from . import _core, _graphs
from ._layouts import Shape, meaningful
from ._library import Array, Library, View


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
