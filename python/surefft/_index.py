"""Exact numbering of the pairs of n items, over arrays."""

import operator
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import choice_number
from ._arrays import host_array
from ._torch_compiler import uncompiled

Order: TypeAlias = Literal["upper", "upper-diag", "lower", "lower-diag"]


def _unsigned(values: ArrayLike, name: str) -> NDArray[np.uint64]:
    array = host_array(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers of at most 64 bits, not {array.dtype}")
    if array.size and array.min() < 0:
        raise ValueError(f"{name} must not be negative; it holds {array.min()}")
    return array.astype(np.uint64, order="C")


def _item_count(n: int) -> int:
    if not 0 <= operator.index(n) < 2**64:
        raise ValueError(f"n must be from 0 to 2**64 - 1; it is {n}")
    return operator.index(n)


@uncompiled
def pair_from_index(k: ArrayLike, n: int, order: Order = "upper") -> tuple[Any, Any]:
    """The items i and j of pair number k among n items, as int64 in the shape of k."""
    number = choice_number("order", order, get_args(Order))
    k = _unsigned(k, "k")
    i, j = np.empty(k.shape, np.int64), np.empty(k.shape, np.int64)
    addresses = (array.ctypes.data for array in (i, j, k))
    done = _core.pairs_from_indices(number, _item_count(n), k.size, *addresses)
    if done < k.size:
        raise ValueError(f"{n} items have no pair number {k.flat[done]} in the order {order}")
    return i[()], j[()]


@uncompiled
def index_from_pair(i: ArrayLike, j: ArrayLike, n: int, order: Order = "upper") -> Any:
    """The number of pair (i, j) among n items: int64, or uint64 if n is 2**32 or more."""
    number = choice_number("order", order, get_args(Order))
    i, j = (part.copy() for part in np.broadcast_arrays(_unsigned(i, "i"), _unsigned(j, "j")))
    k = np.empty(i.shape, np.int64 if _item_count(n) < 2**32 else np.uint64)
    addresses = (array.ctypes.data for array in (i, j, k))
    done = _core.indices_from_pairs(number, _item_count(n), k.size, *addresses)
    if done < k.size:
        pair = f"({i.flat[done]}, {j.flat[done]})"
        raise ValueError(f"{n} items have no pair {pair} in the order {order}")
    return k[()]
