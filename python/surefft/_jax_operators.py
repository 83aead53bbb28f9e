"""Registers each `Operator` with JAX, as a primitive.

A primitive is lowered by running its operator on tracers. Each run of a plan then becomes a call
of XLA's foreign-function interface, which python/core/xla.c serves.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.dispatch import prim_requires_devices_during_lowering
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _cache, _core, _jax_sharding
from ._devices import HOST
from ._jax_arrays import Jax
from ._layouts import Shape, common_corner, meaningful, packed_strides
from ._library import Array, View
from ._operator import Operator, operator_kinds
from ._step import Step

_TARGET = "surefft"
_primitives: dict[type[Operator], Primitive] = {}


class _Jax:
    """A `Framework`."""

    def apply(self, operator: Operator, *arrays: Array) -> Array:
        given = _jax_sharding.varying_alike([x for x in arrays if x is not None])
        present = tuple(x is not None for x in arrays)
        return _primitives[type(operator)].bind(*given, operator=operator, present=present)

    def compose(self, function: Callable[..., Array], job: Any, *arrays: Array) -> Array:
        return _jitted(function, job)(*arrays)

    def owns(self, x: Any) -> bool:
        return isinstance(x, jax.Array)

    def shape_of(self, x: Array) -> Shape:
        return tuple(x.shape)

    def type_of(self, x: Array) -> str:
        name = _name_of(x.dtype)
        # JAX would quietly compute in half the precision.
        if name in ("float64", "complex128") and not jax.config.jax_enable_x64:
            raise TypeError(f"JAX makes no {name} while jax_enable_x64 is off; turn it on")
        return name

    def integer_type(self) -> str:
        return "float64" if jax.config.jax_enable_x64 else "float32"

    def autocasts(self, x: Array) -> bool:
        return False

    def is_constant(self, values: Any) -> bool:
        return not any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(values))

    def asarray(self, values: Any, dtype: str, like: Array) -> Array:
        return jnp.asarray(values, dtype)

    def converted(self, x: Array, dtype: str) -> Array:
        return x.astype(dtype)

    def conjugated(self, x: Array) -> Array:
        return x.conj()

    def rounded(self, x: Array) -> Array:
        return x.round() + 0

    def broadcast(self, x: Array, shape: Shape) -> Array:
        return jnp.broadcast_to(x, shape)

    def joined(self, arrays: list[Array]) -> Array:
        return jnp.concatenate(arrays, -1)

    def flipped(self, x: Array) -> Array:
        return x[..., ::-1]

    def frames(self, x: Array, axis: int, frame: int, hop: int) -> Array:
        starts = jnp.arange(0, x.shape[axis] - frame + 1, hop)
        return jnp.take(x, starts[:, None] + jnp.arange(frame)[None], axis, mode="clip")


JAX = _Jax()


@functools.cache
def _name_of(dtype: Any) -> str:
    """NumPy takes microseconds to make it."""
    return str(dtype.name)


@functools.lru_cache(maxsize=1024)
def _jitted(function: Callable[..., Array], job: Any) -> Callable[..., Array]:
    def surefft(*arrays: Array) -> Array:
        return function(JAX, job, *arrays)

    jitted: Callable[..., Array] = jax.jit(surefft, inline=True)
    return jitted


class _Lowering(Jax):
    """The arrays of a program that is being lowered. They are row-major, and have no addresses."""

    defers = True

    def __init__(self, gpu: int) -> None:
        super().__init__(jax)
        self.gpu = gpu

    def view(self, x: Array) -> View:
        strides = meaningful(x.shape, packed_strides(x.shape, ()))
        return 0, x.dtype.name, self.gpu, x.shape, strides, False

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        x = x[common_corner(x.shape, shape)].astype(dtype)
        return jnp.pad(x, [(0, wanted - n) for wanted, n in zip(shape, x.shape, strict=True)])

    def broadcast(self, x: Array, shape: Shape) -> Array:
        return jnp.broadcast_to(x, shape)

    def defer(self, step: Step, arrays: Sequence[Array], weights: bytes) -> Array:
        if not step.points:
            return jnp.zeros(step.shape, step.dtype)
        _cache.share_with_xla()
        # On a GPU the handler takes the device that XLA runs it on.
        device = step.problem.device if self.gpu == HOST else ""
        plan = f"{_core.token(step.problem, 0, weights)}\0{device}\0".encode() + weights
        call = jax.ffi.ffi_call(_TARGET, jax.ShapeDtypeStruct(step.shape, step.dtype))
        return call(*arrays, operation=np.int32(step.operation), plan=plan)


def _spread(arrays: Sequence[Any], present: tuple[bool, ...]) -> list[Any]:
    """A primitive has only the inputs that are given. This puts None back for the others."""
    given = iter(arrays)
    return [next(given) if there else None for there in present]


def _apply(framework: _Jax, operator: Operator, *arrays: Array) -> Array:
    return framework.apply(operator, *arrays)


def _evaluate(*arrays: Array, operator: Operator, present: tuple[bool, ...]) -> Array:
    with jax.disable_jit(False):
        return JAX.compose(_apply, operator, *_spread(arrays, present))


def _describe(*types: Any, operator: Operator, present: tuple[bool, ...]) -> Any:
    shape, dtype = operator.result([x.shape for x in types], types[0].dtype.name)
    sharding = _jax_sharding.explicit_result(operator, types, shape)
    return types[0].update(shape=shape, dtype=jnp.dtype(dtype), weak_type=False, sharding=sharding)


def _lower(
    gpu: int, context: Any, *values: Any, operator: Operator, present: tuple[bool, ...]
) -> Any:
    def run(*arrays: Array) -> Array:
        return operator.run(_Lowering(gpu), *_spread(arrays, present))

    return _jax_sharding.lower(operator, run, context, values)


def _batch(
    arrays: Sequence[Array], axes: Sequence[Any], *, operator: Operator, present: tuple[bool, ...]
) -> tuple[Array, int]:
    batched = [
        x[None] if axis is None else jnp.moveaxis(x, axis, 0)
        for x, axis in zip(arrays, axes, strict=True)
    ]
    return JAX.apply(operator, *_spread(batched, present)), 0


def _differentiate(
    arrays: Sequence[Array],
    tangents: Sequence[Any],
    *,
    operator: Operator,
    present: tuple[bool, ...],
) -> tuple[Array, Array]:
    if not operator.linear:

        def expanded(*inputs: Array) -> Array:
            return operator.expanded(JAX, *_spread(inputs, present))

        return tuple(jax.jvp(expanded, tuple(arrays), tuple(map(ad.instantiate_zeros, tangents))))
    terms = [
        JAX.apply(operator, *_spread([*arrays[:i], tangent, *arrays[i + 1 :]], present))
        for i, tangent in enumerate(tangents)
        if type(tangent) is not ad.Zero
    ]
    return JAX.apply(operator, *_spread(arrays, present)), functools.reduce(jnp.add, terms)


def _transpose(
    gradient: Any, *arrays: Any, operator: Operator, present: tuple[bool, ...]
) -> list[Any]:
    inputs = _spread([x.aval if ad.is_undefined_primal(x) else x for x in arrays], present)
    positions = [position for position, there in enumerate(present) if there]
    known = inputs if len(inputs) > 1 else []
    return [
        _jax_sharding.cut_like(operator.transpose(JAX, gradient, position, *known), x.aval)
        if ad.is_undefined_primal(x) and type(gradient) is not ad.Zero
        else None
        for position, x in zip(positions, arrays, strict=True)
    ]


def _register(kind: type[Operator]) -> None:
    primitive = _primitives[kind] = Primitive(f"surefft_{kind.name}")
    primitive.def_impl(_evaluate)
    primitive.def_abstract_eval(_describe)
    mlir.register_lowering(primitive, functools.partial(_lower, HOST), platform="cpu")
    mlir.register_lowering(primitive, functools.partial(_lower, 0), platform="cuda")
    prim_requires_devices_during_lowering.add(primitive)
    batching.primitive_batchers[primitive] = _batch
    ad.primitive_jvps[primitive] = _differentiate
    if kind.linear:
        ad.primitive_transposes[primitive] = _transpose


jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(True), platform="CUDA")
for _kind in operator_kinds():
    _register(_kind)
