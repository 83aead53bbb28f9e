"""Tells whether a tensor is only its values, and keeps runs away from PyTorch's compiler.

A run reads and writes memory behind PyTorch's back. A derivative would leave it out, and a trace
would record only the allocation of its result. So any other tensor goes to an operator
(`_torch_operators`), or is refused by a call that is none.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_REMEDY = "surefft's functions allow that unless they are given out, but this call does not"


def is_compiling() -> bool:
    """Whether torch.compile is tracing the caller, or will trace the functions that it calls."""
    if "torch._dynamo" not in sys.modules:
        return False
    torch = sys.modules["torch"]
    return bool(
        torch.compiler.is_dynamo_compiling()
        or torch._C._dynamo.eval_frame.get_eval_frame_callback()
    )


def uncompiled(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes torch.compile end its graph at the function, and run all of it as plain Python.

    The compiler frees an array after its last use by name, although a run still has its address.
    """
    disabled: list[Callable[_Parameters, _Result]] = []

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if not is_compiling():
            return function(*arguments, **keywords)
        if not disabled:
            hidden = sys.modules["torch"].compiler.disable(function)
            disabled.append(hidden)
        return disabled[0](*arguments, **keywords)

    return call


def plainness(torch: Any) -> Callable[..., bool]:
    """Returns `Library.is_plain`. Everything is looked up once, since it is part of every call."""
    core, forward_ad = torch._C, torch.autograd.forward_ad
    tensor, plain_dispatch = torch.Tensor, torch.Tensor.__torch_dispatch__
    is_jit_tracing = _jit_tracing(torch)
    mode_count = core._len_torch_dispatch_stack
    has_function_mode = core._is_torch_function_mode_enabled
    is_transforming = core._are_functorch_transforms_active

    def is_plain(x: Any, may_require_grad: bool = False) -> bool:
        return not (
            (x.requires_grad and torch.is_grad_enabled() and not may_require_grad)
            or (type(x) is not tensor and type(x).__torch_dispatch__ is not plain_dispatch)
            or forward_ad._current_level >= 0
            or mode_count()
            or is_transforming()
            or is_jit_tracing()
            or (has_function_mode() and _has_tracing_mode(torch))
            or x.is_meta
            or x.is_conj()
            or x.is_neg()
        )

    return is_plain


def _jit_tracing(torch: Any) -> Callable[[], bool]:
    """PyTorch is removing TorchScript, and this question with it."""
    return getattr(torch._C, "_is_tracing", bool)


def check_values_alone(torch: Any, x: Any) -> None:
    """Refuses a tensor that is more than its values."""
    if _jit_tracing(torch)() or _has_tracing_mode(torch):
        raise RuntimeError(f"this call is being traced; {_REMEDY}")
    # Under some transforms the result would be wrapped, although `x` is a constant.
    is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor
    if torch._C._are_functorch_transforms_active() and (
        is_wrapped(x) or is_wrapped(x.new_empty(0))
    ):
        raise RuntimeError(f"this call is inside a transform of torch.func; {_REMEDY}")
    if x.requires_grad and torch.is_grad_enabled():
        raise RuntimeError(f"the tensor requires gradients; {_REMEDY}. Pass tensor.detach()")
    if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(f"a {type(x).__name__} is more than its memory; pass a plain tensor")
    if torch.autograd.forward_ad.unpack_dual(x).tangent is not None:
        raise RuntimeError(f"the tensor has a tangent; {_REMEDY}. Pass tensor.detach()")


def _has_tracing_mode(torch: Any) -> bool:
    """Other modes, such as a default device or a count of operations, do no harm."""
    keys = torch._C._TorchDispatchModeKey
    return torch._ops._len_torch_dispatch_stack_pre_dispatch() > 0 or any(
        torch._C._get_dispatch_mode(key) is not None
        for key in (keys.PROXY, keys.FAKE, keys.FUNCTIONAL)
    )
