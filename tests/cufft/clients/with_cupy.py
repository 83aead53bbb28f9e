"""Saves CuPy's transforms of fixed data in the file named by its argument."""

import sys

import cupy as cp
import cupyx.scipy.fft
import numpy as np

generator = np.random.default_rng(1)
values = generator.standard_normal((12, 30, 47))
real = cp.asarray(values.astype(np.float32))
pairs = cp.asarray((values + 1j * values[::-1]).astype(np.complex64))
frames = cp.lib.stride_tricks.as_strided(real, (100, 64), (16 * 4, 4))
results = {
    "fft": cp.fft.fft(pairs),
    "ifft2": cp.fft.ifft2(pairs),
    "fftn": cp.fft.fftn(pairs),
    "rfft": cp.fft.rfft(real),
    "rfft2": cp.fft.rfft2(real),
    "round trip": cp.fft.irfftn(cp.fft.rfftn(real), real.shape, (0, 1, 2)),
    "leading axes": cp.fft.fft2(pairs, axes=(0, 1)),
    "view": cp.fft.fft(pairs[::2, 3:20].transpose(2, 1, 0), axis=0),
    "in place": cupyx.scipy.fft.fft(pairs.copy(), overwrite_x=True),
    "stft": cp.fft.rfft(frames * cp.asarray(np.hanning(64).astype(np.float32))),
    "double": cp.fft.fft(cp.asarray(values + 0j)),
    "real double": cp.fft.rfft(cp.asarray(values)),
}

# The plan for this shape is made during the capture.
source = pairs[:5].copy()
cp.cuda.Device().synchronize()
with cp.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    results["graph"] = cp.fft.fft(source)
    graph = stream.end_capture()
    source[...] = pairs[5:10]
    graph.launch(stream)
    stream.synchronize()

np.savez(sys.argv[1], **{name: result.get() for name, result in results.items()})
