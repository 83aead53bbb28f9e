"""Shapes, strides and the order of an array's axes in memory."""

from typing import TypeAlias

Shape: TypeAlias = tuple[int, ...]


def on_axes_of(shape: Shape, axes: Shape, lengths: Shape) -> Shape:
    """`shape`, with these lengths on these axes."""
    changed = list(shape)
    for place, axis in enumerate(axes):
        changed[axis] = lengths[place]
    return tuple(changed)


def spliced(values: Shape, axes: Shape, others: Shape) -> Shape:
    """Puts `others` in the place of some neighbouring axes, which count from the end."""
    return (*values[: axes[0]], *others, *values[len(values) + axes[-1] + 1 :])


def common_corner(one: Shape, other: Shape) -> tuple[slice, ...]:
    return tuple(slice(min(lengths)) for lengths in zip(one, other, strict=True))


def meaningful(shape: Shape, strides: Shape) -> Shape:
    """The strides as _core.view gives them, with 0 for each axis of one element."""
    return tuple(0 if n == 1 else stride for n, stride in zip(shape, strides, strict=True))


def memory_order(shape: Shape, strides: Shape) -> Shape:
    """The axes from the outermost in memory to the innermost, or () if that is row-major.

    An axis that has one element, or repeats one, says nothing of the order and keeps its place.
    """
    places = [axis for axis, n in enumerate(shape) if n > 1 and strides[axis] != 0]
    ordered: list[int] = []
    for axis in places:  # An insertion sort only compares, so the sizes may be symbols.
        outer = [other for other in ordered if abs(strides[other]) >= abs(strides[axis])]
        ordered.insert(len(outer), axis)
    if ordered == places:
        return ()
    moved = dict(zip(places, ordered, strict=True))
    return tuple(moved.get(axis, axis) for axis in range(len(shape)))


def packed_strides(shape: Shape, order: Shape) -> Shape:
    """Those of an array without gaps, whose axes lie in the order that `memory_order` gives."""
    strides, size = [0] * len(shape), 1
    for axis in reversed(order or range(len(shape))):
        strides[axis] = size
        size *= max(shape[axis], 1)
    return tuple(strides)
