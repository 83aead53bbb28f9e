"""The correlation of every pair of many signals."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias, get_args

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from . import _cache, _core
from ._arguments import check_choice, choice_number, thread_count
from ._arrays import NUMPY, Mask, host_array, library_of, split_mask, take_noting_integers
from ._devices import HOST, Device, device_for
from ._index import Order
from ._layouts import Shape
from ._library import COMPLEX_OF, Array, Library, View
from ._options import WindowName
from ._pairs_plan import (
    NO_BUFFER,
    Buffer,
    PairsPlan,
    PairsProblem,
    buffer_of,
    host_buffer,
    run_pairs,
)
from ._torch_compiler import uncompiled

Output: TypeAlias = Literal["lags", "peak", "spectra", "coherence"]

# Each named window is a polynomial in Hann's. The highest power comes first.
_POWERS_OF_HANN = {"hann": (1.0, 0.0), "hamming": (0.92, 0.08), "blackman": (0.64, 0.36, 0.0)}


class _Signals(NamedTuple):
    array: Array
    view: View  # as signals by windows by samples
    masked: Mask  # the windows that hold a masked value
    integral: bool  # whether they were given as integers


def _cut(shape: Shape, strides: Shape, window: int | None, overlap: int) -> tuple[Shape, Shape]:
    """From signals by samples to signals by windows by samples."""
    if window is None:
        return (shape[0], 1, shape[1]), (strides[0], 0, strides[1])
    if not 1 <= window <= shape[1]:
        raise ValueError(
            f"window must be from 1 to the signals' {shape[1]} samples; it is {window}"
        )
    hop = window - overlap
    windows = (shape[1] - window) // hop + 1
    return (shape[0], windows, window), (strides[0], strides[1] * hop, strides[1])


def _signals(library: Library, given: Any, name: str, window: int | None, overlap: int) -> _Signals:
    given, masked = split_mask(given) if library is NUMPY else (given, None)
    x, view, integral = take_noting_integers(library, given)
    address, dtype, gpu, shape, strides, writable = view
    if dtype not in COMPLEX_OF:
        raise TypeError(f"{name} must be real")
    if len(shape) == 2:
        shape, strides = _cut(shape, strides, window, overlap)
        if masked is not None:
            masked = sliding_window_view(masked, shape[2], axis=1)[:, :: shape[2] - overlap]
    elif len(shape) == 3 and window is not None:
        raise ValueError(f"{name} has windows already; leave out window")
    if len(shape) != 3 or shape[1] == 0:
        raise ValueError(
            f"{name} must be (signals, samples) or (signals, windows, samples), "
            f"with at least one window; it is {view[3]}"
        )
    missing = None if masked is None else np.asarray(masked.any(axis=2))
    return _Signals(x, (address, dtype, gpu, shape, strides, writable), missing, integral)


def _others(library: Library, own: View, given: Any, window: int | None, overlap: int) -> _Signals:
    others = _signals(library_of(given), given, "other", window, overlap)
    if (others.view[1:3], others.view[3][1:]) != (own[1:3], own[3][1:]):
        raise ValueError("other must have the type, device, windows and samples of x")
    if own[2] != HOST and type(library_of(others.array)) is not type(library):
        raise TypeError("on a GPU, x and other must be one kind of array, to share a stream")
    return others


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


def _corners(band: Sequence[float] | None, rate: float) -> tuple[float, ...]:
    """In cycles for each sample. Limits of 0 are left to the library."""
    if band is None:
        return (0.0,) * 4
    if len(band) not in (2, 4) or not 0 < band[len(band) // 2] <= rate / 2:
        raise ValueError(
            f"band must be two or four rising frequencies, and end by rate / 2 = {rate / 2}; "
            f"it is {band}"
        )
    return tuple(float(corner) / rate for corner in (band if len(band) == 4 else (0, *band, 0)))


def _counts(library: Library, count: int, like: Array) -> tuple[Array, Buffer]:
    """JAX has no int64 by default, so its counts are NumPy's."""
    owner = library if library.mutable else NUMPY
    counts = owner.empty((count,), "int64", like)
    return counts, (owner.address(counts), 8 * count, 0, owner.view(counts)[2] != HOST)


def _add(new: Array, earlier: Any) -> Array:
    earlier = library_of(earlier).accept(earlier)
    if earlier.shape != new.shape or earlier.dtype != new.dtype:
        raise ValueError(
            f"add_to must be a result with these options, which is {tuple(new.shape)} of "
            f"{new.dtype}; it is {tuple(earlier.shape)} of {earlier.dtype}"
        )
    new += earlier
    return new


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
    absolute: bool = False,
    window: int | None = None,
    overlap: int = 0,
    remove_mean: bool = False,
    detrend: bool = False,
    one_bit: bool = False,
    taper: WindowName | ArrayLike | None = None,
    length: int | None = None,
    whiten: bool = False,
    smoothing: int = 0,
    band: Sequence[float] | None = None,
    rate: float = 1.0,
    weights: ArrayLike | None = None,
    normalise: bool = False,
    mask: ArrayLike | None = None,
    mask_nan: bool = False,
    return_counts: bool = False,
    add_to: Any = None,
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
    numpy.ma is missing too, as with `mask_nan` is one that holds a NaN or an infinity.

    `window` cuts each signal into windows of that many samples, of which neighbours share
    `overlap`. The options from `remove_mean` to `weights` apply to each window, in that order.
    `band` is in the unit of `rate`. With `return_counts` the result is (rows, counts), where the
    counts are those of the windows behind each row. `add_to` is an earlier result, or None: the new
    result is added to a copy of it.
    """
    lengths = {"max_lag": max_lag, "window": window, "overlap": overlap, "length": length}
    for name, value in lengths.items():
        if value is not None and not isinstance(value, SupportsIndex):
            raise TypeError(f"{name} counts samples, so it must be an integer; it is {value!r}")
    if not 0 <= overlap < (window or 1):
        raise ValueError(f"overlap is {overlap}; it must be from 0 on, and needs a longer window")
    if other is not None and pairs is not None:
        raise ValueError("pass other or pairs, not both")
    if add_to is not None and output in ("peak", "coherence"):
        raise ValueError("add_to takes lags or spectra, since the other outputs are no sums")
    if add_to is not None and isinstance(add_to, tuple) != bool(return_counts):
        raise TypeError("add_to must be (rows, counts) with return_counts, and else the rows")
    library = library_of(x)
    own = _signals(library, x, "x", window, overlap)
    theirs = None if other is None else _others(library, own.view, other, window, overlap)
    _, dtype, gpu, shape, strides, _ = own.view
    others = theirs.view[3][0] if theirs else 0
    missing = _missing(
        mask, own.masked, theirs.masked if theirs else None, (shape[0] + others, shape[1])
    )
    tables = (
        _taper(taper, shape[2]),
        _host_array(weights, "float64", "weights", (-1,)),
        _host_array(pairs, "int64", "pairs", (-1, 2)),
    )
    options = {
        _core.SIGNAL_STRIDED | _core.CALLER_SCRATCH: True,
        _core.PAIRS_CIRCULAR: circular,
        _core.PAIRS_CONJUGATE_FIRST: conjugate_first,
        _core.PAIRS_ABSOLUTE_PEAK: absolute,
        _core.PAIRS_REMOVE_MEAN: remove_mean,
        _core.PAIRS_DETREND: detrend,
        _core.PAIRS_ONE_BIT: one_bit,
        _core.PAIRS_WHITEN: whiten,
        _core.PAIRS_NORMALISE: normalise,
        _core.PAIRS_MASKED: missing is not None,
        _core.PAIRS_MASK_NAN: mask_nan,
        _core.PAIRS_COUNTED: return_counts,
        _core.PAIRS_LIMIT_LAG: max_lag is not None,
    }
    pair_set = _core.PAIRS_TRIANGLE if pairs is None else _core.PAIRS_LIST
    problem = PairsProblem(
        output=choice_number("output", output, get_args(Output), "PAIRS_"),
        double=dtype == "float64",
        set=_core.PAIRS_RECTANGLE if theirs else pair_set,
        order=choice_number("order", order, get_args(Order)),
        flags=sum(flag for flag, chosen in options.items() if chosen),
        shape=shape,
        others=others,
        strides=strides,
        other_strides=theirs.view[4] if theirs else (0, 0, 0),
        max_lag=max_lag or 0,
        length=length or 0,
        smoothing=smoothing,
        corners=_corners(band, rate),
        device=device_for(gpu, device),
        threads=thread_count(workers),
        counts=tuple(map(len, tables)),
    )
    plan = _cache.other_plan(PairsPlan, problem, b"".join(table.tobytes() for table in tables))
    plan.calls += 1
    count = plan.rows - first if count is None else operator.index(count)
    if not 0 <= first <= first + count <= plan.rows:
        raise ValueError(f"there are {plan.rows} pairs, so none from {first} to {first + count}")
    result_type = COMPLEX_OF[dtype] if output == "spectra" else dtype
    result = library.empty((count, plan.row_length), result_type, own.array)
    counts, counted = _counts(library, count, own.array) if return_counts else (None, NO_BUFFER)
    if count:
        inputs = (
            buffer_of(own.view),
            buffer_of(theirs.view) if theirs else NO_BUFFER,
            host_buffer(missing),
        )
        outputs = buffer_of(library.view(result)), counted
        arrays = own.array, theirs, missing, result, counts
        run_pairs(plan, library, inputs, outputs, range(first, first + count), arrays)
    weighted = any(option is not None for option in (taper, band, weights))
    integral = own.integral and (not theirs or theirs.integral)
    if integral and not (remove_mean or detrend or whiten or normalise or weighted):
        result = _round_sums(library, result, output)
    if not return_counts:
        return result if add_to is None else _add(result, add_to)
    return (
        (result, counts) if add_to is None else (_add(result, add_to[0]), _add(counts, add_to[1]))
    )


def _round_sums(library: Library, result: Array, output: Output) -> Array:
    """Each lag of integers is an integer, and so is the height of a peak."""
    if output == "lags":
        return library.rounded(result)
    if output == "peak":
        heights = library.rounded(result[:, 1])
        return result if library.mutable else result.at[:, 1].set(heights)
    return result
