"""PyTorch's tensors, and whether a tensor is only its values.

A run reads and writes memory without PyTorch's knowledge. A derivative would leave it out, and a
trace would record only the allocation of its result. So any other tensor goes to an operator
(`_torch_operators`), or is refused by a call that is not an operator.
"""

import functools
from collections.abc import Callable
from typing import Any

from . import _core
from ._layouts import Shape, packed_strides
from ._library import Allocator, Array, Library, View

_REMEDY = "surefft's functions allow that unless they are given out, but this call does not"


class Torch(Library):
    keeps_order = True

    def __init__(self, module: Any) -> None:
        """What every call needs is looked up once, and not wrapped in a method."""
        super().__init__(module)
        self._is_plain, self._has_storage = _plainness(module), module._C._has_storage
        self.is_plain = self._is_plain  # type: ignore[method-assign]
        self.address = module.Tensor.data_ptr  # type: ignore[method-assign]
        # The public current_stream() builds an object, which costs more than a launch.
        self.stream = getattr(module._C, "_cuda_getCurrentRawStream", None)  # type: ignore[method-assign, assignment]
        # Releases from 2.10 on have DLPack's table of C functions, which saves making a capsule.
        if table := getattr(module.Tensor, "__dlpack_c_exchange_api__", None):
            self.view = functools.partial(_core.view_by_table, table)  # type: ignore[method-assign]
        self._types = vars(module)

    def needs_at_most_autograd(self, x: Array) -> bool:
        """The gradients that autograd passes back may be wrapped, or be zeros without memory."""
        return bool(self._is_plain(x, True) and self._has_storage(x) and not x._is_zerotensor())

    @functools.cached_property
    def record(self) -> Callable[[Any, Callable[[Array], Array], Array], Array]:
        """Takes a linear operator, a function that runs it, and a tensor, and records the run."""
        from ._torch_operators import SurefftOperator

        return SurefftOperator.apply  # type: ignore[no-any-return]

    def accept(self, x: Array) -> Array:
        if self.is_plain(x):
            return x
        check_values_alone(self.module, x)
        # DLPack cannot tell of a conjugation or a negation that is only pending.
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def view(self, x: Array) -> View:
        return _core.view(self.module.to_dlpack(x))

    def empty(self, shape: Shape, dtype: str, like: Array, strides: Shape = ()) -> Array:
        # This is a microsecond faster than new_empty.
        return like.new_empty_strided(shape, strides or _row_major(shape), dtype=self._types[dtype])

    def allocator(self, shape: Shape, dtype: str, strides: Shape, gpu: int) -> Allocator:
        usual = super().allocator(shape, dtype, strides, gpu)
        if gpu < 0:
            return usual
        # Compiled programs allocate by this function, which takes half the time of the public ones.
        empty = self.module._C._dynamo.guards._empty_strided_cuda
        current_gpu, tensor = self.module._C._cuda_getDevice, self.module.Tensor
        steps, element = strides or _row_major(shape), self._types[dtype]

        def allocate(like: Array) -> Array:
            if type(like) is tensor and current_gpu() == gpu:
                return empty(shape, steps, element)
            return usual(like)

        return allocate

    def readable(self, x: Array) -> Array:
        if x.is_complex():
            return x.to(self.module.promote_types(x.dtype, self.module.complex64), copy=True)
        narrow = x.is_floating_point() and x.element_size() < 8
        return x.to(self.module.float32 if narrow else self.module.float64, copy=True)

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical_()

    def holds_integers(self, x: Array) -> bool:
        return not (x.is_floating_point() or x.is_complex())

    def rounded(self, x: Array) -> Array:
        (self.module.view_as_real(x) if x.is_complex() else x).round_().add_(0)
        return x

    def autocasts(self, x: Array) -> bool:
        return bool(self.module.is_autocast_enabled("cuda" if x.is_cuda else "cpu"))

    def within(self, memory: Array, dtype: str, shape: Shape, strides: Shape) -> Array:
        return memory.view(getattr(self.module, dtype)).as_strided(shape, strides)

    def written(self, out: Array) -> None:
        # So that autograd notices if it had saved the tensor that was overwritten.
        self.module.autograd.graph.increment_version(out)


@functools.lru_cache(maxsize=1024)
def _row_major(shape: Shape) -> Shape:
    return packed_strides(shape, ())


def _plainness(torch: Any) -> Callable[..., bool]:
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
