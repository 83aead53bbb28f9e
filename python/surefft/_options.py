"""What a transform does at its two ends: windows, and the form of its spectrum."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _problem
from ._arguments import choice_number
from ._arrays import Shape

WindowName: TypeAlias = Literal["hann", "hamming", "blackman"]
Window: TypeAlias = WindowName | ArrayLike | Sequence[ArrayLike] | None
Output: TypeAlias = Literal["complex", "power", "magnitude"]

_CUSTOM_WINDOW = 4


def read_window(window: Window, samples: dict[int, int]) -> tuple[int, bytes]:
    """Problem's two fields. `samples` are those read along each axis, in the caller's order."""
    if window is None:
        return 0, b""
    if isinstance(window, str):
        return 1 + choice_number("window", window, get_args(WindowName)), b""
    several = isinstance(window, Sequence) and len(window) > 0 and np.ndim(window[0]) > 0
    given = window if isinstance(window, Sequence) and several else [window]
    weights = [np.asarray(values).astype("float64", casting="same_kind") for values in given]
    shapes = [values.shape for values in weights]
    if shapes != [(count,) for count in samples.values()]:
        raise ValueError(
            "window must be a name, or a line of weights for each transformed axis, of the "
            f"lengths {list(samples.values())}; its shapes are {shapes}"
        )
    by_axis = dict(zip(samples, weights, strict=True))
    return _CUSTOM_WINDOW, b"".join(by_axis[axis].tobytes() for axis in sorted(by_axis))


def spectrum_flags(output: Output, centered: bool) -> int:
    real = (0, _problem.POWER, _problem.MAGNITUDE)[
        choice_number("output", output, get_args(Output))
    ]
    return real | _problem.CENTERED * bool(centered)


def on_axes(values: Shape | None, name: str, axes: Shape, rank: int) -> Shape:
    """From a number for each transformed axis to one for each of the array's. -1 is the default."""
    if values is None:
        return ()
    if len(values) != len(axes) or any(value < 1 and value != -1 for value in values):
        raise ValueError(
            f"{name} must hold a positive number or -1 for each of the {len(axes)} transformed "
            f"axes; it is {values}"
        )
    by_axis = dict(zip(axes, values, strict=True))
    return tuple(max(by_axis.get(axis, 0), 0) for axis in range(rank))
