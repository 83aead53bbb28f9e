"""Operators: the calls that PyTorch and JAX can differentiate, batch, trace and compile.

An operator is a frozen dataclass that says what to compute. `_torch_operators` and `_jax_operators`
each register all the `operator_kinds`, and are imported only if their framework is in use.
"""

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

from ._arrays import library_of
from ._jax_arrays import Jax
from ._layouts import Shape
from ._library import COMPUTED, Array, Library
from ._torch_arrays import Torch
from ._torch_compiler import is_compiling

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Operator:
    """Its fields may be of the types bool, int, str and Shape. Sizes among them may be symbols.

    `axes` are those of the inputs that it works along, counted from the end. All inputs have the
    same rank. The other axes form the batch, whose sizes are in no field, so that an operator also
    serves a longer batch or a shard of it. Along those axes an input of length 1 is repeated.
    """

    name: ClassVar[str]
    inputs: ClassVar[tuple[str, ...]] = ("x",)  # any after the first may be None
    # Whether it is linear over the reals in each input. If so it has `adjoint`, else `expanded`.
    linear: ClassVar[bool] = True

    axes: Shape
    device: str  # empty for the array's own
    threads: int

    def result_axes(self) -> Shape:
        """The axes of the result that are not in the batch."""
        return self.axes

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        """Its shape and type, from the shapes of the inputs that are given and the first's type."""
        raise NotImplementedError

    def result_order(self, shape: Shape, strides: Shape) -> Shape:
        """The result's `memory_order` in PyTorch, from the first input's layout."""
        return ()

    def run(self, library: Library, *arrays: Array) -> Array:
        """Computes a new array, by `perform` and the methods of `library`. Its view of an input may
        have no address, and its type and lengths are yet to be checked."""
        raise NotImplementedError

    def adjoint(
        self, framework: "Framework", gradient: Array, position: int, *arrays: Array
    ) -> Array:
        """The gradient of the input at `position`, by operators and the framework's own functions.

        An operator of several inputs is given them, though of the one at `position` only the shape
        and the type may be read.
        """
        raise NotImplementedError

    def transpose(
        self, framework: "Framework", gradient: Array, position: int, *arrays: Array
    ) -> Array:
        """As `adjoint`, for JAX, whose gradients are the conjugates of PyTorch's."""
        adjoint = self.adjoint(framework, framework.conjugated(gradient), position, *arrays)
        return framework.conjugated(adjoint)

    def expanded(self, framework: "Framework", *arrays: Array) -> Array:
        """The same result by linear operators and the framework's functions, for derivatives."""
        raise NotImplementedError


def operator_kinds(base: type[Operator] = Operator) -> Iterator[type[Operator]]:
    """A subclass without a name only holds what several others share."""
    for kind in base.__subclasses__():
        yield from [kind] if hasattr(kind, "name") else operator_kinds(kind)


class Framework(Protocol):
    """Functions of PyTorch or JAX. Unlike a `Library`'s, they keep gradients and tracers."""

    def apply(self, operator: Operator, *arrays: Array) -> Array: ...

    def compose(self, function: Callable[..., Array], job: Any, *arrays: Array) -> Array:
        """Calls `function(self, job, *arrays)`, which JAX compiles once for each hashable `job`."""

    def owns(self, x: Any) -> bool: ...

    def shape_of(self, x: Array) -> Shape: ...

    def type_of(self, x: Array) -> str:
        """Its name in NumPy."""

    def integer_type(self) -> str:
        """The type that integers are computed in."""

    def autocasts(self, x: Array) -> bool: ...

    def is_constant(self, values: Any) -> bool:
        """Whether its values, such as a window's, may be read and taken for fixed."""

    def asarray(self, values: Any, dtype: str, like: Array) -> Array: ...

    def converted(self, x: Array, dtype: str) -> Array: ...

    def conjugated(self, x: Array) -> Array: ...

    def rounded(self, x: Array) -> Array: ...

    def broadcast(self, x: Array, shape: Shape) -> Array: ...

    def joined(self, arrays: list[Array]) -> Array:
        """End to end along the last axis."""

    def flipped(self, x: Array) -> Array:
        """With its last axis reversed."""

    def frames(self, x: Array, axis: int, frame: int, hop: int) -> Array:
        """The negative `axis` becomes two: the frames, and then the samples of each."""


def framework_of(x: Any, *others: Any, always: bool = False) -> Framework | None:
    """That of `x`, if the call must be an operator of it. With JAX every call is."""
    if is_compiling():
        is_operator = isinstance(x, sys.modules["torch"].Tensor)
    elif isinstance(library := library_of(x), Jax):
        from ._jax_operators import JAX

        return JAX
    elif is_operator := isinstance(library, Torch):
        is_operator = always or not library.is_plain(x)
        for other in others:
            if not is_operator and isinstance(other, library.module.Tensor):
                is_operator = not library.is_plain(other)
    if is_operator:
        from ._torch_operators import TORCH

        return TORCH
    return None


def register_with_imported_frameworks() -> None:
    """A program that was exported can then be loaded before surefft has been called.

    If a framework's release does not suit, only a call that needs its operators is to fail.
    """
    for name in ("torch", "jax"):
        if name in sys.modules:
            with contextlib.suppress(ImportError, AttributeError):
                importlib.import_module(f"._{name}_operators", __package__)


def computed_type(framework: Framework, x: Array) -> str:
    """The type that `Library.readable` would convert `x` to."""
    name = framework.type_of(x)
    if name in COMPUTED:
        return name
    if "complex" in name:
        return "complex64"
    return "float32" if "float" in name else framework.integer_type()


def holds_integers(framework: Framework, x: Array) -> bool:
    name = framework.type_of(x)
    return "float" not in name and "complex" not in name


def remembered(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """As functools.lru_cache, for a function that PyTorch may trace with symbols for sizes."""
    cached = functools.lru_cache(maxsize=1024)(function)

    def call(*arguments: Any) -> _Result:
        if not is_compiling():
            try:
                return cached(*arguments)
            except TypeError:  # A symbol has no hash. The function's own error is raised again.
                pass
        return function(*arguments)

    return call
