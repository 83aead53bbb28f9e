"""The correlation of every pair of many signals."""

import operator
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _run
from ._arguments import check_choice, choice_number, thread_count
from ._arrays import (
    COMPLEX_OF,
    NUMPY,
    Array,
    Library,
    Mask,
    Shape,
    View,
    host_array,
    library_of,
    split_mask,
    take_noting_integers,
)
from ._devices import HOST, Device, device_for
from ._index import Order
from ._options import WindowName
from ._torch import uncompiled

Output: TypeAlias = Literal["lags", "peak", "spectra", "coherence"]
# The lowest address, the bytes from there, the offset of element zero, and whether on a GPU.
Buffer: TypeAlias = tuple[int, int, int, bool]

_NO_BUFFER = (0, 0, 0, False)
# The samples, over all its pairs, of one range on the CPU. Ctrl-C is noticed between ranges.
_RANGE_SAMPLES = 1 << 28
# Each named window is a polynomial in Hann's. The highest power comes first.
_POWERS_OF_HANN = {"hann": (1.0, 0.0), "hamming": (0.92, 0.08), "blackman": (0.64, 0.36, 0.0)}


class _Signals(NamedTuple):
    array: Array
    view: View  # as signals by windows by samples
    masked: Mask  # the windows that hold a masked value
    integral: bool  # whether they were given as integers


def _signals(library: Library, given: Any, name: str) -> _Signals:
    given, masked = split_mask(given) if library is NUMPY else (given, None)
    x, view, integral = take_noting_integers(library, given)
    address, dtype, gpu, shape, strides, writable = view
    if dtype not in COMPLEX_OF:
        raise TypeError(f"{name} must be real")
    if len(shape) == 2:
        shape, strides = (shape[0], 1, shape[1]), (strides[0], 0, strides[1])
    if len(shape) != 3 or shape[1] == 0:
        raise ValueError(
            f"{name} must be (signals, samples) or (signals, windows, samples), "
            f"with at least one window; it is {view[3]}"
        )
    missing = None if masked is None else np.asarray(masked.reshape(shape).any(axis=2))
    return _Signals(x, (address, dtype, gpu, shape, strides, writable), missing, integral)


def _buffer(view: View) -> Buffer:
    address, dtype, gpu, shape, strides, _ = view
    size = np.dtype(dtype).itemsize
    reaches = [max(n - 1, 0) * stride * size for n, stride in zip(shape, strides, strict=True)]
    below = -sum(reach for reach in reaches if reach < 0)
    return address - below, sum(map(abs, reaches)) + size, below, gpu != HOST


def _host_array(
    values: ArrayLike | None, dtype: str, name: str, shape: tuple[int, ...]
) -> NDArray[Any]:
    """Packed, or empty for None. A length of -1 in `shape` stands for any."""
    if values is None:
        return np.empty(0, dtype)
    array = host_array(values).astype(dtype, order="C", casting="same_kind")
    if array.ndim != len(shape) or any(
        n not in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"{name} must have the shape {shape}; it has {array.shape}")
    return array


def _taper(taper: WindowName | ArrayLike | None, samples: int) -> NDArray[Any]:
    """A named one is periodic, and is 1 for a lone sample, as a plan's window is."""
    if not isinstance(taper, str):
        return _host_array(taper, "float64", "taper", (samples,))
    check_choice("taper", taper, get_args(WindowName))
    hann = np.sin(np.pi * np.arange(samples) / samples) ** 2 if samples > 1 else np.ones(samples)
    return np.polyval(_POWERS_OF_HANN[taper], hann)


def _missing(mask: ArrayLike | None, own: Mask, theirs: Mask, shape: Shape) -> Mask:
    """The windows that `mask` marks, or the own mask of x or of the other signals."""
    if mask is None and own is None and theirs is None:
        return None
    marked = np.zeros(shape, bool) if mask is None else host_array(mask) != 0
    missing = _host_array(marked, "bool", "mask", shape)
    if own is not None:
        missing[: len(own)] |= own
    if theirs is not None:
        missing[-len(theirs) :] |= theirs
    return missing


def _bytes(array: NDArray[Any]) -> Buffer:
    return (array.ctypes.data, array.nbytes, 0, False) if array.size else _NO_BUFFER


def _listed(array: NDArray[Any]) -> tuple[int, int]:
    return (array.ctypes.data, len(array)) if array.size else (0, 0)


def _run_ranges(
    plan: object,
    inputs: tuple[Buffer, Buffer, Buffer],
    result: View,
    rows: range,
    scratch_bytes: int,
) -> None:
    """On the CPU. The first range leaves the signals' spectra in the scratch, for the others."""
    scratch = np.empty(scratch_bytes, np.uint8)
    address, size, _, _ = _buffer(result)
    for start in rows:
        skipped = (start - rows.start) * (size // result[3][0])
        rest = (address + skipped, size - skipped, 0, False)
        count = min(rows.step, rows.stop - start)
        _core.pairs_run(
            plan, *inputs, _bytes(scratch), rest, start, count, start > rows.start, 0, False
        )


@uncompiled
def correlate_pairs(
    x: Any,
    other: Any = None,
    *,
    output: Output = "lags",
    order: Order = "upper",
    pairs: ArrayLike | None = None,
    max_lag: int | None = None,
    circular: bool = False,
    conjugate_first: bool = False,
    remove_mean: bool = False,
    taper: WindowName | ArrayLike | None = None,
    length: int | None = None,
    whiten: bool = False,
    normalise: bool = False,
    mask: ArrayLike | None = None,
    first: int = 0,
    count: int | None = None,
    workers: int | None = None,
    device: Device = None,
) -> Array:
    """A row for each pair of the real signals in x, summed over their windows.

    `x` is (signals, samples) or (signals, windows, samples). The pairs are a triangle in `order`,
    or each signal with each of `other`, or the list `pairs`; `first` and `count` select rows. The
    lags of pair (i, j) are scipy.signal.correlate(x[i], x[j]), from -max_lag to max_lag. `mask` is
    true for each missing window, of `x` and then of `other`. A window that holds a masked value of
    numpy.ma is missing too.
    """
    library = library_of(x)
    x, view, masked, integral = _signals(library, x, "x")
    _, dtype, gpu, shape, strides, _ = view
    other_strides: Shape = (0, 0, 0)
    others, other_buffer, other_masked = 0, _NO_BUFFER, None
    if other is not None:
        if pairs is not None:
            raise ValueError("pass other or pairs, not both")
        other, theirs, other_masked, other_integral = _signals(library_of(other), other, "other")
        integral &= other_integral
        if (theirs[1:3], theirs[3][1:]) != (view[1:3], shape[1:]):
            raise ValueError("other must have the type, device, windows and samples of x")
        if gpu != HOST and type(library_of(other)) is not type(library):
            raise TypeError("on a GPU, x and other must be one kind of array, to share a stream")
        others, other_strides, other_buffer = theirs[3][0], theirs[4], _buffer(theirs)
    weights = _taper(taper, shape[2])
    listed = _host_array(pairs, "int64", "pairs", (-1, 2))
    missing = _missing(mask, masked, other_masked, (shape[0] + others, shape[1]))
    where = device_for(gpu, device)
    options = {
        _core.SIGNAL_STRIDED: True,
        _core.CALLER_SCRATCH: where == "cpu",
        _core.PAIRS_CIRCULAR: circular,
        _core.PAIRS_CONJUGATE_FIRST: conjugate_first,
        _core.PAIRS_REMOVE_MEAN: remove_mean,
        _core.PAIRS_WHITEN: whiten,
        _core.PAIRS_NORMALISE: normalise,
        _core.PAIRS_MASKED: missing is not None,
        _core.PAIRS_LIMIT_LAG: max_lag is not None,
    }
    pair_set = _core.PAIRS_TRIANGLE if pairs is None else _core.PAIRS_LIST
    plan, total, row_length, scratch_bytes = _core.pairs_create(
        output=choice_number("output", output, get_args(Output), "PAIRS_"),
        double=dtype == "float64",
        set=pair_set if other is None else _core.PAIRS_RECTANGLE,
        order=choice_number("order", order, get_args(Order)),
        flags=sum(flag for flag, chosen in options.items() if chosen),
        shape=shape,
        others=others,
        strides=strides,
        other_strides=other_strides,
        max_lag=max_lag or 0,
        length=length or 0,
        taper=_listed(weights),
        pairs=_listed(listed),
        device=where,
        threads=thread_count(workers),
    )
    count = total - first if count is None else operator.index(count)
    if not 0 <= first <= first + count <= total:
        raise ValueError(f"there are {total} pairs, so none from {first} to {first + count}")
    result = library.empty(
        (count, row_length), COMPLEX_OF[dtype] if output == "spectra" else dtype, x
    )
    inputs = (_buffer(view), other_buffer, _NO_BUFFER if missing is None else _bytes(missing))
    rows = range(first, first + count, max(_RANGE_SAMPLES // (shape[1] * shape[2]), 1))
    if where == "cpu":
        _run_ranges(plan, inputs, library.view(result), rows, scratch_bytes)
    elif count:
        stream = 0 if gpu == HOST else library.stream(gpu)
        arguments = (
            *inputs,
            _NO_BUFFER,
            _buffer(library.view(result)),
            first,
            count,
            False,
            stream,
        )
        work = partial(_core.pairs_run, plan, *arguments, library.waits)
        if gpu == HOST:
            _run.run_aside(work, x, other, missing, result)
        else:
            work()
    if integral and not (remove_mean or whiten or normalise) and taper is None:
        return _round_sums(library, result, output)
    return result


def _round_sums(library: Library, result: Array, output: Output) -> Array:
    """Each lag of integers is an integer, and so is the height of a peak."""
    if output == "lags":
        return library.rounded(result)
    if output == "peak":
        heights = library.rounded(result[:, 1])
        return result if library.mutable else result.at[:, 1].set(heights)
    return result
