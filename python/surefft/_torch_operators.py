"""Registers each `Operator` with PyTorch, as torch.ops.surefft.NAME.

Neither public way of giving an operator derivatives serves everywhere: `register_autograd` has no
forward mode and fails under torch.func, and torch.compile stops at an autograd.Function with a
`jvp`. So the derivatives lie where those of PyTorch's own operators do, in the dispatcher's
autograd kernel. The compiler sees only the operator, and torch.func calls the kernel at each level.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from ._layouts import Shape, packed_strides
from ._library import Array
from ._operator import Operator, operator_kinds
from ._torch_arrays import Torch
from ._torch_compiler import is_compiling, uncompiled

_SCHEMA_TYPES: dict[Any, str] = {bool: "bool", int: "SymInt", str: "str", Shape: "SymInt[]"}
_TYPE_NAMES = {
    dtype: str(dtype).removeprefix("torch.")
    for dtype in vars(torch).values()
    if type(dtype) is torch.dtype
}
_REGISTRY = torch.library.Library("surefft", "DEF")
_LIBRARY = Torch(torch)


class _Torch:
    """A `Framework`."""

    def apply(self, operator: Operator, *arrays: Array) -> Array:
        if is_compiling():
            return _dispatch(operator, arrays)
        requires_grad = False
        for x in arrays:
            if x is not None:
                if not _LIBRARY.needs_at_most_autograd(x):
                    return _dispatch(operator, arrays)
                requires_grad = requires_grad or x.requires_grad
        # The dispatcher would call back into Python twice, which doubles a short call's time.
        if not (requires_grad and torch.is_grad_enabled()):
            return operator.run(_LIBRARY, *arrays)
        if not operator.linear:
            return operator.expanded(self, *arrays)
        return SurefftOperator.apply(operator, None, *arrays)

    def compose(self, function: Callable[..., Array], job: Any, *arrays: Array) -> Array:
        return function(self, job, *arrays)

    def owns(self, x: Any) -> bool:
        return isinstance(x, torch.Tensor)

    def shape_of(self, x: Array) -> Shape:
        shape = tuple(x.shape)
        # Under torch.jit.trace the sizes are tensors.
        return tuple(map(int, shape)) if shape and type(shape[0]) is torch.Tensor else shape

    def type_of(self, x: Array) -> str:
        return _TYPE_NAMES[x.dtype]

    def integer_type(self) -> str:
        return "float64"

    def autocasts(self, x: Array) -> bool:
        return _LIBRARY.autocasts(x)

    def is_constant(self, values: Any) -> bool:
        return False  # The compiler traces NumPy's arrays too.

    def asarray(self, values: Any, dtype: str, like: Array) -> Array:
        return torch.as_tensor(values, dtype=getattr(torch, dtype), device=like.device)

    def converted(self, x: Array, dtype: str) -> Array:
        return x if _TYPE_NAMES[x.dtype] == dtype else x.to(getattr(torch, dtype))

    def conjugated(self, x: Array) -> Array:
        if torch._C._are_functorch_transforms_active():  # vmap has no rule for conj_physical.
            return x.conj().resolve_conj()
        return x.conj_physical() if x.is_complex() else x

    def rounded(self, x: Array) -> Array:
        return x.round() + 0

    def broadcast(self, x: Array, shape: Shape) -> Array:
        return x.expand(shape)

    def joined(self, arrays: list[Array]) -> Array:
        return torch.cat(arrays, -1)

    def flipped(self, x: Array) -> Array:
        return x.flip(-1)

    def frames(self, x: Array, axis: int, frame: int, hop: int) -> Array:
        return x.unfold(axis, frame, hop).movedim(-1, axis)


TORCH = _Torch()


def _dispatch(operator: Operator, arrays: tuple[Array, ...]) -> Array:
    fields = [getattr(operator, name) for name in operator.__match_args__]
    return getattr(torch.ops.surefft, operator.name).default(*arrays, *fields)


class SurefftOperator(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    """The derivatives of a linear operator. Its name shows in a result's `grad_fn`."""

    @staticmethod
    def forward(
        context: Any, operator: Operator, run: Callable[..., Array] | None, *arrays: Array
    ) -> Array:
        """Plain tensors need no `run`, since the operator's own serves."""
        context.operator = operator
        context.set_materialize_grads(False)
        if len(arrays) > 1:
            context.save_for_backward(*arrays)
            context.save_for_forward(*arrays)
        return run(*arrays) if run else operator.run(_LIBRARY, *arrays)

    @staticmethod
    @uncompiled
    def backward(context: Any, gradient: Array) -> tuple[Array, ...]:
        operator = context.operator
        if len(operator.inputs) == 1 and gradient is not None:
            return None, None, operator.adjoint(TORCH, gradient, 0)
        arrays = context.saved_tensors
        gradients = [
            operator.adjoint(TORCH, gradient, position, *arrays)
            if needed and gradient is not None
            else None
            for position, needed in enumerate(context.needs_input_grad[2:])
        ]
        return None, None, *gradients

    @staticmethod
    @uncompiled
    def jvp(context: Any, _operator: None, _run: None, *tangents: Array) -> Array:
        # PyTorch turns forward mode off here, which would lose the tangents of outer levels.
        with forward_ad._set_fwd_grad_enabled(True):
            arrays = [x if x is None else _split_dual(x).primal for x in context.saved_tensors]
            terms = [
                TORCH.apply(context.operator, *arrays[:i], tangent, *arrays[i + 1 :])
                for i, tangent in enumerate(tangents)
                if tangent is not None
            ]
            return functools.reduce(torch.add, terms)


def _split_dual(x: Array) -> Any:
    """There is only one level. Compiled code enters it without telling the module."""
    return forward_ad.unpack_dual(x, level=0)


class _Kernels:
    """What the dispatcher calls for one class of operators."""

    def __init__(self, kind: type[Operator]) -> None:
        self.kind = kind

    def split(self, arguments: tuple[Any, ...]) -> tuple[Operator, tuple[Array, ...]]:
        count = len(self.kind.inputs)
        fields: list[Any] = [
            tuple(field) if isinstance(field, list) else field for field in arguments[count:]
        ]
        return self.kind(*fields), arguments[:count]

    @uncompiled
    def run(self, *arguments: Any) -> Array:
        operator, arrays = self.split(arguments)
        return operator.run(_LIBRARY, *arrays)

    def fake(self, *arguments: Any) -> Array:
        operator, arrays = self.split(arguments)
        x = arrays[0]
        shapes = [tuple(array.shape) for array in arrays if array is not None]
        shape, dtype = operator.result(shapes, TORCH.type_of(x))
        order = () if x.is_contiguous() else operator.result_order(shapes[0], x.stride())
        return x.new_empty_strided(shape, packed_strides(shape, order), dtype=getattr(torch, dtype))

    def batch(self, _info: Any, axes: tuple[Any, ...], *arguments: Any) -> tuple[Array, int]:
        operator, arrays = self.split(arguments)
        batched = [
            x if x is None else x[None] if axis is None else x.movedim(axis, 0)
            for x, axis in zip(arrays, axes, strict=False)
        ]
        return _dispatch(operator, tuple(batched)), 0

    @uncompiled
    def differentiate(self, keys: Any, *arguments: Any) -> Array:
        operator, arrays = self.split(arguments)
        overload = getattr(torch.ops.surefft, operator.name).default
        records, has_tangents = torch.is_grad_enabled(), forward_ad._is_fwd_grad_enabled()

        def run_below(*inputs: Array) -> Array:
            # A Function turns both modes off, but torch.func's outer levels are yet to come.
            with (
                torch._C._AutoDispatchBelowAutograd(),
                torch.set_grad_enabled(records),
                forward_ad._set_fwd_grad_enabled(has_tangents),
            ):
                below = keys & torch._C._after_autograd_keyset
                return overload.redispatch(below, *inputs, *arguments[len(inputs) :])

        if operator.linear:
            with enable_single_level_autograd_function():
                return SurefftOperator.apply(operator, run_below, *arrays)
        given = [x for x in arrays if x is not None]
        if any((records and x.requires_grad) or _split_dual(x).tangent is not None for x in given):
            return operator.expanded(TORCH, *arrays)
        return run_below(*arrays)


def _register(kind: type[Operator]) -> None:
    first, *others = kind.inputs
    parameters = [f"Tensor {first}", *(f"Tensor? {name}" for name in others)]
    parameters += [f"{_SCHEMA_TYPES[f.type]} {f.name}" for f in dataclasses.fields(kind)]
    # The fake kernel's strides depend on the input's, so the compiler must keep those.
    strides = getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order)
    schema = f"{kind.name}({', '.join(parameters)}) -> Tensor"
    _REGISTRY.define(schema, tags=(torch.Tag.pt2_compliant_tag, strides))
    kernels = _Kernels(kind)
    _REGISTRY.impl(kind.name, kernels.run, "CompositeExplicitAutograd")
    _REGISTRY.impl(kind.name, kernels.differentiate, "Autograd", with_keyset=True)
    torch.library.register_fake(f"surefft::{kind.name}", kernels.fake, lib=_REGISTRY)
    torch.library.register_vmap(f"surefft::{kind.name}", kernels.batch, lib=_REGISTRY)


for _kind in operator_kinds():
    _register(_kind)
