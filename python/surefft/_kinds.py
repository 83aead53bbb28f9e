"""The kind of transform along each axis: Fourier, cosine or sine."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from . import _core
from ._layouts import Shape

Kind: TypeAlias = Literal[
    "fft", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"
]
Kinds: TypeAlias = Kind | Sequence[Kind] | None

# Apart from its scale, each of these is the inverse of the other. The rest are their own inverses.
OPPOSITE_KINDS = {
    _core.DCT2: _core.DCT3,
    _core.DCT3: _core.DCT2,
    _core.DST2: _core.DST3,
    _core.DST3: _core.DST2,
    _core.R2HC: _core.HC2R,
    _core.HC2R: _core.R2HC,
}


def cosine_axes(kinds: Kinds, axes: Shape) -> dict[int, int]:
    """The C library's kind for each of `axes` that has a cosine or sine transform.

    `kinds` is one name for all of the axes, or a name for each.
    """
    if kinds is None:
        return {}
    names = [kinds] * len(axes) if isinstance(kinds, str) else list(kinds)
    if len(names) != len(axes):
        raise ValueError(
            f"give one kind for each of the {len(axes)} transformed axes; there are {len(names)}"
        )
    for name in names:
        if name not in get_args(Kind):
            raise ValueError(f"a kind must be one of {', '.join(get_args(Kind))}; it is {name!r}")
    named = zip(axes, names, strict=True)
    return {axis: getattr(_core, name.upper()) for axis, name in named if name != "fft"}


def axis_kinds(cosines: dict[int, int], rank: int) -> Shape:
    """The field of that name in the C library's problem."""
    return tuple(cosines.get(axis, 0) for axis in range(rank))
