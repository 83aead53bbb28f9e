"""Keeps calls away from PyTorch's derivatives, traces and compiler.

A run reads and writes memory behind PyTorch's back. A derivative would leave it out, and a trace
would record only the allocation of its result.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def uncompiled(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes torch.compile end its graph at the function, and run all of it as plain Python.

    The compiler frees an array after its last use by name, although a run still has its address.
    """
    disabled: list[Callable[_Parameters, _Result]] = []
    modules = sys.modules

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if "torch._dynamo" not in modules or not _is_under_compiler(modules["torch"]):
            return function(*arguments, **keywords)
        if not disabled:
            disabled.append(modules["torch"].compiler.disable(function))
        return disabled[0](*arguments, **keywords)

    return call


def _is_under_compiler(torch: Any) -> bool:
    """Whether torch.compile is tracing this code, or will trace the functions that it calls."""
    return bool(
        torch.compiler.is_dynamo_compiling()
        or torch._C._dynamo.eval_frame.get_eval_frame_callback()
    )


def acceptor(torch: Any) -> Callable[[Any], Any]:
    """Returns `Library.accept` for PyTorch, which refuses a tensor that is more than its values.

    Everything is looked up once, since the check is part of every call.
    """
    core, forward_ad = torch._C, torch.autograd.forward_ad
    plain_dispatch = torch.Tensor.__torch_dispatch__
    is_jit_tracing = getattr(core, "_is_tracing", lambda: False)  # PyTorch is removing TorchScript.
    mode_count = core._len_torch_dispatch_stack
    has_function_mode = core._is_torch_function_mode_enabled
    is_transforming = core._are_functorch_transforms_active
    is_wrapped = core._functorch.is_functorch_wrapped_tensor

    def accept(x: Any) -> Any:
        if is_jit_tracing() or ((mode_count() or has_function_mode()) and _has_tracing_mode(torch)):
            raise RuntimeError(
                "surefft cannot be traced; call it outside jit.trace, make_fx, export and "
                "FakeTensorMode, or use torch.fft"
            )
        # Under some transforms the result would be wrapped, although `x` is a constant.
        if is_transforming() and (is_wrapped(x) or is_wrapped(x.new_empty(0))):
            raise RuntimeError(
                "surefft cannot be transformed by torch.func; call it outside vmap, grad, jvp and "
                "functionalize, or use torch.fft"
            )
        if x.requires_grad and torch.is_grad_enabled():
            raise RuntimeError(
                "surefft computes no gradients, and this tensor requires them; "
                "pass tensor.detach(), or use torch.fft"
            )
        if type(x).__torch_dispatch__ is not plain_dispatch:
            raise TypeError(f"a {type(x).__name__} is more than its memory; pass a plain tensor")
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None:
            raise RuntimeError(
                "surefft computes no derivatives, and this tensor has a tangent; "
                "pass tensor.detach(), or use torch.fft"
            )
        # DLPack cannot tell of a conjugation or a negation that is only pending.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    return accept


def _has_tracing_mode(torch: Any) -> bool:
    """Other modes, such as a default device or a count of operations, do no harm."""
    keys = torch._C._TorchDispatchModeKey
    return torch._ops._len_torch_dispatch_stack_pre_dispatch() > 0 or any(
        torch._C._get_dispatch_mode(key) is not None
        for key in (keys.PROXY, keys.FAKE, keys.FUNCTIONAL)
    )
