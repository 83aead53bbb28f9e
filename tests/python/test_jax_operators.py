"""The functions as JAX's primitives: jit, derivatives, vmap and sharding."""

import os
import subprocess
import sys

import numpy as np
import pytest
from operator_cases import ALL, FEW, close
from samples import DEVICE

import surefft

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
jnp = jax.numpy


@pytest.fixture(autouse=True)
def doubles_on_the_device():
    with jax.enable_x64(True), jax.default_device(jax.devices(DEVICE.split(":")[0])[0]):
        yield


def arrays(case):
    return [jnp.asarray(x) for x in case.arrays()]


def loss_of(function):
    return lambda *inputs: (abs(function(*inputs)) ** 3).sum()


def on_jax(function):
    """check_grads also passes NumPy's arrays."""
    return lambda *inputs: function(*map(jnp.asarray, inputs))


@pytest.mark.parametrize("case", ALL)
def test_values_and_derivatives(case):
    close(case.function(*arrays(case)), case.function(*case.arrays()))
    check_grads(on_jax(case.function), arrays(case), 1, eps=1e-6)


@pytest.mark.parametrize("case", FEW)
def test_second_derivatives_under_jit(case):
    check_grads(jax.jit(case.function), arrays(case), 2)


@pytest.mark.parametrize("case", FEW)
def test_vmap(case):
    inputs = arrays(case)
    every = range(len(inputs))
    for batched in every:
        members = [
            [x * (i + 2) if j == batched else x for j, x in enumerate(inputs)] for i in (0, 1)
        ]
        stacked = list(inputs)
        stacked[batched] = jnp.stack([member[batched] for member in members], -1)
        axes = [-1 if j == batched else None for j in every]
        for function in (case.function, jax.jit(jax.grad(loss_of(case.function), every[-1]))):
            expected = np.stack([function(*member) for member in members])
            close(jax.vmap(function, axes)(*stacked), expected)


def test_constants_loops_and_plain_python():
    x = jnp.arange(6.0)
    expected = surefft.dct(surefft.dct(np.asarray(x)))
    close(jax.jit(lambda: surefft.dct(surefft.dct(x)))(), expected)
    close(jax.lax.fori_loop(0, 2, lambda _, y: jax.checkpoint(surefft.dct)(y), x), expected)
    with jax.disable_jit():
        close(surefft.dct(surefft.dct(x)), expected)


def test_a_long_line_gets_scratch():
    x = np.random.default_rng(0).standard_normal((2, 1 << 17))
    close(surefft.rfft(jnp.asarray(x)), np.fft.rfft(x))


def test_kept_convolution():
    x = jnp.arange(8.0)
    kept = surefft.Convolution(x[1:4], 8, "same", correlate=True)
    close(jax.jit(kept)(x), kept(x))
    check_grads(on_jax(kept), (x,), 1)


def test_16_bits():
    u = jnp.arange(12, dtype="bfloat16").reshape(2, 6)
    result = surefft.convolve(u, jnp.ones((1, 2), "bfloat16"), "causal", -1)
    assert result.dtype == u.dtype
    assert np.allclose(result[1].astype(float), [6, 13, 15, 17, 19, 21])


def test_errors_come_before_the_run():
    with pytest.raises(ValueError, match="must fit"):
        surefft.convolve(jnp.ones(4), jnp.ones(5), "circular")
    with pytest.raises(TypeError, match="one kind of array"):
        surefft.convolve(jnp.ones(4), np.ones(2))


def test_export():
    x = jnp.arange(6.0)
    checks = [jax.export.DisabledSafetyCheck.custom_call("surefft")]
    stored = jax.export.export(jax.jit(surefft.rfft), disabled_checks=checks)(x)
    surefft.cache_clear()
    close(stored.call(x), np.fft.rfft(x))


def test_plans_count_towards_the_caches_limit():
    limit = surefft.cache_info().limit
    surefft.cache_clear()
    try:
        surefft.set_cache_limit(1 << 20)
        for n in range(20, 28):
            surefft.fft(np.ones(n))
            close(surefft.rfft(jnp.ones(n)).block_until_ready()[0], np.complex128(n))
            assert surefft.cache_info().bytes <= 1 << 20
        surefft.cache_clear()
        surefft.rfft(jnp.ones(20)).block_until_ready()
        assert surefft.cache_info().plans == 1
    finally:
        surefft.set_cache_limit(limit)


def test_sharding():
    """JAX fixes the number of devices as it starts, so this needs a process of its own."""
    settings = {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "4", "JAX_ENABLE_X64": "1"}
    subprocess.run([sys.executable, __file__], env={**os.environ, **settings}, check=True)


def check_sharding(case, axis_type):
    mesh = jax.make_mesh((4,), ("batch",), axis_types=(axis_type,))
    specs = tuple(jax.P("batch") if shape[0] > 1 else jax.P() for shape in case.shapes)
    whole = arrays(case)
    every = tuple(range(len(whole)))

    def with_gradients(function):
        return jax.jit(lambda *x: (function(*x), *jax.grad(loss_of(function), every)(*x)))

    expected = with_gradients(case.function)(*whole)
    by_hand = jax.shard_map(case.function, mesh=mesh, in_specs=specs, out_specs=jax.P("batch"))
    with jax.set_mesh(mesh):
        shards = [jax.device_put(x, spec) for x, spec in zip(whole, specs, strict=True)]
        for function in (case.function, by_hand):
            compiled = with_gradients(function).lower(*shards).compile()
            assert "all-gather" not in compiled.as_text()
            results = compiled(*shards)
            assert results[0].addressable_shards[0].data.shape[0] == 1
            for pair in zip(results, expected, strict=True):
                close(*pair)
        close(case.function(*shards), expected[0])


def check_sharded_lines(axis_type):
    mesh = jax.make_mesh((2, 2), ("a", "b"), axis_types=(axis_type,) * 2)
    x = np.arange(32.0).reshape(4, 8)
    shards = jax.device_put(x, jax.NamedSharding(mesh, jax.P("a", "b")))
    close(surefft.rfft(shards), np.fft.rfft(x))
    gradient = jax.grad(loss_of(surefft.rfft))
    with jax.set_mesh(mesh):
        result = gradient(shards)
    close(result, gradient(jnp.asarray(x)))


if __name__ == "__main__":
    for kind in (jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit):
        for few in FEW:
            print(kind, few.id, flush=True)
            check_sharding(few.values[0], kind)
        check_sharded_lines(kind)
