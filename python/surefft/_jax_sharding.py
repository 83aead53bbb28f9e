"""An operator on arrays that JAX has cut into shards.

Each device runs the operator on its shard of the batch. XLA gathers an axis that the operator works
along. If the result has length 1 on a sharded batch axis, the devices add up their results.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.experimental.custom_partitioning import custom_partitioning
from jax.interpreters import mlir
from jax.sharding import NamedSharding, PartitionSpec

from ._layouts import Shape, on_axes_of
from ._library import Array
from ._operator import Operator


def _batch_axes(axes: Shape, rank: int) -> Shape:
    return tuple(axis for axis in range(rank) if axis - rank not in axes)


def _cuts(operator: Operator, arrays: Sequence[Any]) -> list[Any]:
    """For each batch axis, the mesh's axes that cut it in the first array where any do."""
    cuts, used = [], set[str]()
    for axis in _batch_axes(operator.axes, arrays[0].ndim):
        chosen = None
        for x in arrays:
            spec = tuple(x.sharding.spec)
            cut = spec[axis] if axis < len(spec) and x.shape[axis] > 1 else None
            if chosen is None and cut and used.isdisjoint(names := jax.tree.leaves(cut)):
                chosen = cut
                used.update(names)
        cuts.append(chosen)
    return cuts


def _spec(axes: Shape, shape: Shape, cuts: list[Any]) -> PartitionSpec:
    """Of an array in which `axes` are not in the batch."""
    batch = _batch_axes(axes, len(shape))
    kept = [cut if shape[axis] > 1 else None for axis, cut in zip(batch, cuts, strict=True)]
    return PartitionSpec(*on_axes_of((None,) * len(shape), batch, tuple(kept)))  # type: ignore[arg-type]


def explicit_result(operator: Operator, types: Sequence[Any], shape: Shape) -> Any:
    """The sharding that is a part of the result's type."""
    meshes = [x.sharding.mesh for x in types]
    mesh = next((mesh for mesh in meshes if not mesh.empty), meshes[0])
    return NamedSharding(mesh, _spec(operator.result_axes(), shape, _cuts(operator, types)))


def cut_like(x: Array, wanted: Any) -> Array:
    """A gradient must have the sharding that is a part of its input's type."""
    is_alike = jax.typeof(x).sharding.spec == wanted.sharding.spec
    return x if is_alike else jax.sharding.reshard(x, wanted.sharding)


def varying_alike(arrays: list[Array]) -> list[Array]:
    """Inside shard_map, the gradient of an input that all devices share must be summed over them.

    JAX does that where the input is cast to one that varies.
    """
    if len(arrays) == 1:
        return arrays
    types = [jax.typeof(x) for x in arrays]
    varying = [x.mat.varying if hasattr(x, "mat") else x.vma for x in types]
    missing = [tuple(sorted(frozenset().union(*varying) - own)) for own in varying]
    return [
        jax.lax.pcast(x, names, to="varying") if names else x
        for x, names in zip(arrays, missing, strict=True)
    ]


def _rule(operator: Operator, shapes: list[Shape], result: Shape) -> tuple[str, dict[str, Any]]:
    """Shardy's rule, in which axes that have the same name are cut alike."""
    sides = [*((operator.axes, shape) for shape in shapes), (operator.result_axes(), result)]
    words = []
    for side, (axes, shape) in enumerate(sides):
        names = [f"own{side}_{axis}" for axis in range(len(shape))]
        for place, axis in enumerate(_batch_axes(axes, len(shape))):
            names[axis] = f"batch{place}" if shape[axis] != 1 else names[axis]
        words.append(names)
    read = {name for names in words[:-1] for name in names}
    summed = sorted(name for name in read - set(words[-1]) if name.startswith("batch"))
    rule = ", ".join(map(" ".join, words[:-1])) + " -> " + " ".join(words[-1])
    return rule, {"reduction_factors": tuple(summed)}


def _partitioned(operator: Operator, run: Callable[..., Array], context: Any) -> Any:
    def partition(mesh: Any, inputs: Sequence[Any], result: Any) -> tuple[Any, ...]:
        cuts = _cuts(operator, inputs)
        batch = _batch_axes(operator.result_axes(), result.ndim)
        summed = [cut for axis, cut in zip(batch, cuts, strict=True) if result.shape[axis] == 1]
        names = tuple(jax.tree.leaves(summed))

        def run_shard(*arrays: Array) -> Array:
            # Under the caller's mesh, the sum would carry a sharding that XLA cannot compile.
            with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ())):
                return jax.lax.psum(run(*arrays), names) if names else run(*arrays)

        written = NamedSharding(mesh, _spec(operator.result_axes(), result.shape, cuts))
        read = tuple(NamedSharding(mesh, _spec(operator.axes, x.shape, cuts)) for x in inputs)
        return mesh, run_shard, written, read

    rule, factors = _rule(operator, [x.shape for x in context.avals_in], context.avals_out[0].shape)
    function = custom_partitioning(run)
    function.def_partition(partition, sharding_rule=rule, **factors)
    return function


def lower(
    operator: Operator, run: Callable[..., Array], context: Any, values: Sequence[Any]
) -> Any:
    """Lowers `run`, which takes whole lines of any batch."""
    devices = getattr(context.module_context.axis_context, "device_assignment", None)
    function = _partitioned(operator, run, context) if devices and len(devices) > 1 else run
    # The calls inside need not know how the arrays are cut.
    plain = [jax.core.ShapedArray(x.shape, x.dtype) for x in context.avals_in]
    lowering = mlir.lower_fun(function, multiple_results=False)
    return lowering(context.replace(avals_in=plain), *values)
