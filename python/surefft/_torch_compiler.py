"""Keeps runs away from torch.compile, without importing PyTorch."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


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
