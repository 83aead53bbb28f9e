"""What a transform does at its two ends: windows, and the form of its spectrum."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from numpy.typing import ArrayLike

from . import _core
from ._arguments import check_choice, choice_number
from ._arrays import host_array
from ._layouts import Shape

WindowName: TypeAlias = Literal["hann", "hamming", "blackman"]
Window: TypeAlias = WindowName | ArrayLike | Sequence[ArrayLike] | None
Output: TypeAlias = Literal["complex", "power", "magnitude"]

_OUTPUT_FLAGS = {"complex": 0, "power": _core.POWER, "magnitude": _core.MAGNITUDE}


def read_window(window: Window, samples: dict[int, int]) -> tuple[int, bytes]:
    """Its number and weights. `samples` are those read along each axis, in the caller's order."""
    if window is None:
        return _core.NO_WINDOW, b""
    if isinstance(window, str):
        return choice_number("window", window, get_args(WindowName)), b""
    several = isinstance(window, Sequence) and len(window) > 0 and host_array(window[0]).ndim > 0
    given = window if isinstance(window, Sequence) and several else [window]
    weights = [host_array(values).astype("float64", casting="same_kind") for values in given]
    shapes = [values.shape for values in weights]
    if shapes != [(count,) for count in samples.values()]:
        raise ValueError(
            "window must be a name, or a line of weights for each Fourier axis, of the "
            f"lengths {list(samples.values())}; its shapes are {shapes}"
        )
    by_axis = dict(zip(samples, weights, strict=True))
    return _core.CUSTOM_WINDOW, b"".join(by_axis[axis].tobytes() for axis in sorted(by_axis))


def spectrum_flags(output: Output, centered: bool) -> int:
    check_choice("output", output, get_args(Output))
    return _OUTPUT_FLAGS[output] | _core.CENTERED * bool(centered)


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
