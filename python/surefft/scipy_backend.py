"""For scipy.fft.set_backend and set_global_backend.

It serves the fft, rfft, hfft, dct and dst families, on as many threads as SciPy would use. It
leaves to SciPy fht and ifht, long double, and arrays of more axes than the C library takes.
"""

from collections.abc import Callable
from typing import Any

from . import _core, _functions
from ._arrays import NUMPY, library_of

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    from scipy.fft import get_workers

    function = _functions.BY_NAME.get(method.__name__)
    if function is None:
        return NotImplemented
    x = args[0] if args else kwargs.get("x")
    if library_of(x) is NUMPY:
        x = NUMPY.accept(x)
        if x.dtype.char in "gG" or x.ndim > _core.MAX_RANK:
            return NotImplemented
    workers_position = 5 if "fft" in method.__name__ else 6
    if len(args) <= workers_position and kwargs.get("workers") is None:
        kwargs = {**kwargs, "workers": get_workers()}
    return function(*args, **kwargs)
