"""scipy.fft's arguments and its exceptions, turned into a transform and what it reads.

PyTorch's compiler traces this code, with symbols for some sizes.
"""

from typing import Literal, NamedTuple, TypeAlias

from . import _core
from ._arguments import Norm, checked_axes, checked_axis, norm_number, thread_count
from ._kinds import OPPOSITE_KINDS, Kinds, cosine_axes
from ._layouts import Shape
from ._library import COMPLEX_OF, REAL_OF
from ._transform_operator import Transform

Centered: TypeAlias = bool | Literal["spectrum", "signal", "both"]

_OPPOSITE_NORMS = {_core.NORM_BACKWARD: _core.NORM_FORWARD, _core.NORM_FORWARD: _core.NORM_BACKWARD}


class Family(NamedTuple):
    """A Hermitian transform is a real one the other way, with its complex side conjugated."""

    kind: int
    inverse: bool = False
    conjugated: bool = False
    flags: int = 0


# A function's arguments: the family, s, axes, norm, kinds, bins, centered, device and workers. The
# functions of one axis pass plain integers for s and axes.
Request: TypeAlias = tuple[
    Family,
    Shape | int | None,
    Shape | int | None,
    Norm,
    Kinds,
    Shape | None,
    Centered,
    str,
    int | None,
]


class Job(NamedTuple):
    transform: Transform
    input_type: str  # which the input must first be converted to
    cuts: tuple[tuple[int, int, int], ...]  # an axis, and the start and end of what is read of it
    conjugates_input: bool
    conjugates_output: bool

    def part(self, rank: int) -> tuple[slice, ...]:
        """The index that gives what the transform reads."""
        slices = {axis: slice(start, end) for axis, start, end in self.cuts}
        return tuple(slices.get(axis, slice(None)) for axis in range(rank))


def _lengths(shape: Shape, s: Shape | int | None, axes: Shape | int | None) -> dict[int, int]:
    """Of each axis to transform."""
    rank = len(shape)
    if isinstance(axes, int):
        assert not isinstance(s, tuple)
        return {checked_axis(axes, rank): shape[axes] if s is None else s}
    assert not isinstance(s, int)
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError("shape requires more axes than are present")
        axes = tuple(range(0 if s is None else rank - len(s), rank))
    axes = checked_axes(axes, rank)
    if s is None:
        s = (-1,) * len(axes)
    if len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return {axis: shape[axis] if n == -1 else n for axis, n in zip(axes, s, strict=True)}


def _cosines(family: Family, kinds: Kinds, axes: Shape) -> dict[int, int]:
    """The kind that the plan has on each axis with a cosine or sine transform."""
    if family.kind not in (_core.COMPLEX, _core.REAL):
        return dict.fromkeys(axes, family.kind)
    cosines = cosine_axes(kinds, axes)
    if family.conjugated:
        return {axis: OPPOSITE_KINDS.get(kind, kind) for axis, kind in cosines.items()}
    return cosines


def _check_lengths(lengths: dict[int, int], cosines: dict[int, int], one_axis: bool) -> None:
    for axis, length in lengths.items():
        if length < 1:
            shown = length if one_axis else list(lengths.values())
            raise ValueError(
                f"invalid number of data points ({shown}) specified: axis {axis} has length "
                f"{length}; a transformed axis needs a length of at least 1"
            )
        if cosines.get(axis) == _core.DCT1 and length == 1:
            raise RuntimeError(f"axis {axis} has length 1; a DCT of type 1 needs at least 2 points")


def _types(family: Family, dtype: str, halves: bool) -> tuple[str, str]:
    """Of the signal and the spectrum. `halves` says that a real signal has a Fourier axis."""
    wide = COMPLEX_OF.get(dtype, dtype)
    if family.kind == _core.COMPLEX:
        return wide, wide
    if family.kind == _core.REAL and dtype == wide and not (family.inverse and halves):
        raise TypeError("x must be a real sequence")
    return (REAL_OF[wide], wide) if halves else (dtype, dtype)


def _centering(family: Family, centered: Centered) -> int:
    """What the caller takes for the spectrum of a Hermitian transform is the plan's signal."""
    centered = centered if isinstance(centered, str) else "spectrum"
    if centered not in ("spectrum", "signal", "both"):
        raise ValueError(
            f'centered must be a bool, "spectrum", "signal" or "both"; it is {centered!r}'
        )
    spectrum, signal = centered != "signal", centered != "spectrum"
    if family.conjugated:
        spectrum, signal = signal, spectrum
    return (_core.CENTERED if spectrum else 0) | (_core.CENTERED_SIGNAL if signal else 0)


def _limited(counts: dict[int, int], bins: Shape) -> dict[int, int]:
    """The bins that the caller wants of those that there are."""
    if len(bins) != len(counts) or not all(
        wanted == -1 or 1 <= wanted <= most
        for wanted, most in zip(bins, counts.values(), strict=True)
    ):
        raise ValueError(
            "bins must hold a number for each transformed axis, which is -1 for all or from 1 to "
            f"the {list(counts.values())} that there are; it is {list(bins)}"
        )
    pairs = zip(counts.items(), bins, strict=True)
    return {axis: most if wanted == -1 else wanted for (axis, most), wanted in pairs}


def resolve(request: Request, dtype: str, shape: Shape) -> Job | None:
    """There is no job if no axis is transformed."""
    family, s, axes, norm, kinds, bins, centered, device, workers = request
    lengths = _lengths(shape, s, axes)
    listed = tuple(lengths)
    if family.kind == _core.REAL and not listed:
        raise ValueError("at least 1 axis must be transformed")
    cosines = _cosines(family, kinds, listed)
    fourier = tuple([axis for axis in listed if axis not in cosines]) if cosines else listed
    halved = fourier[-1] if fourier and family.kind == _core.REAL else None
    signal_type, spectrum_type = _types(family, dtype, halved is not None)
    scaling = norm_number(norm)
    if not listed:
        return None
    if halved is not None and family.inverse and s is None and lengths[halved] > 0:
        # SciPy takes a lone bin for a lone sample, but not in its functions of one axis.
        lone = lengths[halved] == 1 and not isinstance(axes, int)
        lengths[halved] = 1 if lone else 2 * (lengths[halved] - 1)
    _check_lengths(lengths, cosines, isinstance(axes, int))

    all_bins = lengths if halved is None else {**lengths, halved: lengths[halved] // 2 + 1}
    read, written = (all_bins, lengths) if family.inverse else (lengths, all_bins)
    if s is not None or family.inverse:
        read = {axis: n if n <= shape[axis] else shape[axis] for axis, n in read.items()}
    if bins is not None and family.inverse == family.conjugated:
        written = _limited(written, bins)
    elif bins is not None:
        read = _limited(read, bins)
    flags = family.flags | (_centering(family, centered) if centered and fourier else 0)
    centers = flags & (_core.CENTERED if family.inverse else _core.CENTERED_SIGNAL)
    cuts = []
    for axis, n in read.items():
        if n != shape[axis]:
            is_centered = centers and axis in fourier and not (family.inverse and axis == halved)
            start = shape[axis] // 2 - n // 2 if is_centered else 0
            cuts.append((axis, start, start + n))

    samples, stored = (written, read) if family.inverse else (read, written)
    transform = Transform(
        tuple([axis - len(shape) for axis in listed]),
        device,
        thread_count(workers),
        tuple([cosines.get(axis, 0) for axis in listed]) if cosines else (0,) * len(listed),
        tuple(samples.values()),
        tuple(lengths.values()),
        tuple(stored.values()),
        signal_type not in REAL_OF,
        family.inverse,
        _OPPOSITE_NORMS.get(scaling, scaling) if family.conjugated else scaling,
        flags,
        _core.NO_WINDOW,
    )
    input_type = spectrum_type if family.inverse else signal_type
    conjugates = family.conjugated and family.inverse, family.conjugated and not family.inverse
    return Job(transform, input_type, tuple(cuts), *conjugates)
