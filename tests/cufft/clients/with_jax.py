"""Saves JAX's transforms of fixed data in the file named by its argument."""

import sys

import jax
import jax.numpy as jnp
import jax.scipy.signal
import numpy as np

jax.config.update("jax_enable_x64", True)
assert jax.default_backend() == "gpu"

values = np.random.default_rng(1).standard_normal((12, 30, 47))
real = jnp.asarray(values.astype(np.float32))
pairs = jnp.asarray((values + 1j * values[::-1]).astype(np.complex64))


@jax.jit
def transforms(real, pairs, double):
    return {
        "fft": jnp.fft.fft(pairs),
        "ifft2": jnp.fft.ifft2(pairs),
        "fftn": jnp.fft.fftn(pairs),
        "rfft": jnp.fft.rfft(real),
        "rfft2": jnp.fft.rfft2(real),
        "round trip": jnp.fft.irfftn(jnp.fft.rfftn(real), real.shape),
        "view": jnp.fft.fft(pairs[::2, 3:20].transpose(2, 1, 0), axis=0),
        "stft": jax.scipy.signal.stft(real.ravel(), nperseg=64)[2].astype(jnp.complex64),
        "gradient": jax.grad(lambda x: (jnp.fft.rfft2(x) * pairs[..., :24]).real.sum())(real),
        "double": jnp.fft.fft(double + 0j),
        "real double": jnp.fft.rfft(double),
    }


np.savez(sys.argv[1], **transforms(real, pairs, jnp.asarray(values)))
