"""usage: [surefft run --] python3 dropin_clients.py cupy|torch|jax

Times that client's rfftn of a 1499x329x225 f32 volume, from the call until the GPU is done.
"""

import importlib
import statistics
import sys
from typing import Callable

import numpy as np
from timing import elapsed, print_versions

SHAPE = (1499, 329, 225)
RUNS = 21


def prepare(client: str) -> Callable[[], object]:
    """Returns a function that transforms the volume, and waits."""
    values = np.random.default_rng(1).random(SHAPE, np.float32)
    module = importlib.import_module(client)
    if client == "jax":
        volume = module.device_put(values).block_until_ready()
        return lambda: module.numpy.fft.rfftn(volume).block_until_ready()
    if client == "torch":
        volume = module.from_numpy(values).cuda()
        return lambda: (module.fft.rfftn(volume), module.cuda.synchronize())
    volume = module.asarray(values)
    return lambda: (module.fft.rfftn(volume), module.cuda.runtime.deviceSynchronize())


def report(client: str, transform: Callable[[], object]) -> None:
    times = [1e3 * elapsed(transform) for _ in range(RUNS)]
    print_versions(sys.modules[client])
    print(f"{client}: median {statistics.median(times):.3f} ms, least {min(times):.3f} ms")


if __name__ == "__main__":
    if sys.argv[1:] not in (["cupy"], ["torch"], ["jax"]):
        sys.exit(__doc__)
    report(sys.argv[1], prepare(sys.argv[1]))
