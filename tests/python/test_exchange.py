"""How arrays are read through DLPack and the buffer protocol, with no library but NumPy."""

import contextlib
import ctypes
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.fft
from samples import check, noise

import surefft
from surefft import _arrays, _core, _cupy_arrays, _devices, _graphs

Numbers = ctypes.c_int64 * 2
new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


class Tensor(ctypes.Structure):
    """DLPack's DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(Numbers)),
        ("strides", ctypes.POINTER(Numbers)),
        ("byte_offset", ctypes.c_uint64),
    )


def view_of(name=b"dltensor", **changes):
    """Of 3 by 5 floats at the address 256, which is never read."""
    fields = {"data": 256, "device_type": 1, "ndim": 2, "code": 2, "bits": 32, "lanes": 1}
    tensor = Tensor(shape=ctypes.pointer(Numbers(3, 5)), **fields | changes)
    return _core.view(new_capsule(ctypes.addressof(tensor), name, None))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_both_protocols_agree(dtype):
    x = noise((6, 10), dtype)
    for given in (x, x.T, x[::-1, 1::2], x[:, None]):
        assert _core.view(given.__dlpack__()) == _core.view(given)


def test_fields_of_a_tensor():
    assert view_of() == (256, "float32", _devices.HOST, (3, 5), (5, 1), True)
    assert view_of(byte_offset=12)[0] == 268
    assert [view_of(device_type=kind, device_id=4)[2] for kind in (2, 3, 13)] == [4, -1, 4]
    assert view_of(code=0)[1] == "int32"  # which a callback may read
    assert view_of(byte_offset=2)[1] == view_of(lanes=4)[1] == view_of(code=3)[1] == ""
    with pytest.raises(TypeError, match="neither"):
        view_of(device_type=10)
    for name in (b"used_dltensor", b"dltensor_versioned"):
        with pytest.raises(ValueError, match="name"):
            view_of(name)


def test_byte_order_that_is_spelt_out():
    own = np.dtype("complex64").newbyteorder("<" if sys.byteorder == "little" else ">")
    x = noise((6, 10), "complex64").view(own)
    out = np.empty(x.shape, own)
    check(surefft.Plan(x.shape, own).forward(x, out), scipy.fft.fftn(x))


class SecondGpu:
    id = 1
    entered = 0

    def __enter__(self):
        self.entered += 1

    def __exit__(self, *_):
        self.entered -= 1


class OnSecondGpu(np.ndarray):
    """Stands in for CuPy's array, and fails if it is worked on from another device."""

    device = SecondGpu()

    @property
    def data(self):
        return SimpleNamespace(ptr=self.ctypes.data)

    def __dlpack__(self, stream):
        return super().__dlpack__()

    def __array_finalize__(self, _):
        assert self.device.entered

    def __array_ufunc__(self, *_, **__):
        assert self.device.entered
        return self


@pytest.fixture
def on_second_gpu(monkeypatch):
    cuda = SimpleNamespace(get_current_stream=lambda _: SimpleNamespace(ptr=0))
    stand_in = SimpleNamespace(
        ndarray=OnSecondGpu, empty=np.empty, conjugate=np.conjugate, cuda=cuda
    )
    monkeypatch.setitem(sys.modules, "cupy", stand_in)
    with OnSecondGpu.device:
        return noise((3, 8)).view(OnSecondGpu)


def test_cupy_works_on_the_arrays_own_gpu(on_second_gpu):
    x = on_second_gpu
    library = _arrays.library_of(x)
    assert library.view(x)[2] == 1
    assert np.array_equal(library.padded(x, (3, 9), "float64")[:, :8], x)
    assert library.readable(x).shape == library.conjugate(x).shape == x.shape


@pytest.mark.parametrize("graph_ends_first", [False, True])
def test_cupy_memory_of_a_capture_lasts_as_long_as_its_array_and_its_graph(graph_ends_first):
    class Block:
        ptr, device_id = 256, 0

    def allocate(_size):
        blocks.add(block := Block())
        return block

    @contextlib.contextmanager
    def using_allocator(allocator):
        allocators.append(allocator)
        yield
        allocators.pop()

    blocks, allocators = weakref.WeakSet(), [allocate]
    cuda = SimpleNamespace(
        get_allocator=lambda: allocators[-1],
        using_allocator=using_allocator,
        UnownedMemory=lambda _address, _size, owner, _device: owner,
        MemoryPointer=lambda memory, _offset: memory,
    )
    library = _cupy_arrays.CuPy(SimpleNamespace(cuda=cuda))
    owners = {"graph": _graphs.Holdings()}
    scope = SecondGpu(), 7, owners["graph"]
    with library._for_graph(*scope), library._for_graph(*scope):
        for _ in range(5):
            owners["array"] = allocators[-1](512)
    del scope
    assert len(blocks) == 2  # The array before is still alive while the next is made.
    del owners["graph" if graph_ends_first else "array"]
    assert len(blocks) == 2
    owners.clear()
    assert len(blocks) == 0


def test_pairs_on_a_gpu_are_of_one_library(on_second_gpu, monkeypatch):
    x = on_second_gpu
    monkeypatch.setattr(_arrays.NUMPY, "view", lambda _: _arrays.library_of(x).view(x))
    with pytest.raises(TypeError, match="one kind of array"):
        surefft.correlate_pairs(x, np.ones(x.shape))
