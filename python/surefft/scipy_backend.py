"""For scipy.fft.set_backend and set_global_backend.

It serves the fft, rfft and hfft families, on as many threads as SciPy would use. It leaves to SciPy
the other functions, long double, and arrays of more than 8 axes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions
from ._arrays import NUMPY, library_of

__ua_domain__ = "numpy.scipy.fft"

_MOST_AXES = 8
_WORKERS_POSITION = 5


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    from scipy.fft import get_workers

    function = _functions.BY_NAME.get(method.__name__)
    if function is None:
        return NotImplemented
    x = args[0] if args else kwargs.get("x")
    if library_of(x) is NUMPY:
        x = np.asarray(x)
        if x.dtype.char in "gG" or x.ndim > _MOST_AXES:
            return NotImplemented
    if len(args) <= _WORKERS_POSITION and kwargs.get("workers") is None:
        kwargs = {**kwargs, "workers": get_workers()}
    return function(*args, **kwargs)
