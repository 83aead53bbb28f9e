"""usage: python3 framework_layouts.py PATH_OF_THE_COMMAND

Times the calls and layouts that PyTorch programs really use, out of place and with default flags.
Each is made by torch.fft on cuFFT, by surefft's function, and by torch.fft on the drop-in. The
drop-in runs in a second process, which takes turns with this one.
"""

import importlib
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from timing import print_versions, seconds_by_turns

import surefft

torch = importlib.import_module("torch")

# A function, its array's shape and type, the view that is passed, and the axes if not the usual.
CASES: tuple[tuple[str, tuple[int, ...], str, str, Any], ...] = (
    ("fft", (1024,), "complex64", "whole", None),
    ("rfft", (1024,), "float32", "whole", None),
    ("fft", (8192, 4096), "complex64", "transposed", 0),
    ("fft", (8192, 4096), "complex64", "transposed", 1),
    ("fft", (1024, 16384), "complex64", "whole", 0),
    ("fft2", (4096, 4096), "complex64", "transposed", None),
    ("rfft2", (4096, 4096), "float32", "transposed", None),
    ("irfft2", (16, 2048, 1025), "complex64", "whole", None),
    ("irfft", (16384, 1025), "complex64", "whole", None),
    ("rfft2", (32, 64, 128, 128), "float32", "whole", None),
    ("rfft2", (32, 56, 56, 256), "float32", "whole", (1, 2)),
    ("irfft2", (32, 56, 29, 256), "complex64", "whole", (1, 2)),
    ("rfft", (8, 4096, 768), "float32", "whole", 1),
    ("fft2", (16, 1000, 1000), "complex64", "cropped", None),
    ("irfftn", (256, 256, 129), "complex64", "whole", None),
)
VIEWS: dict[str, Callable[[Any], Any]] = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "cropped": lambda x: x[..., 20:-20, 20:-20],
}


def call_of(owner: Any, index: int) -> Callable[[], Any]:
    function, shape, dtype, view, axes = CASES[index]
    torch.manual_seed(index)
    x = VIEWS[view](torch.randn(shape, dtype=getattr(torch, dtype), device="cuda"))
    if function.startswith("irfft"):
        # Libraries differ on a spectrum that no real signal has, so these bins are made zero.
        halved = x.movedim(axes[-1] if axes else -1, 0)
        halved[0] = halved[-1] = 0
    return partial(getattr(owner, function), x, *(() if axes is None else (None, axes)))


def microseconds(*calls: Callable[[], Any]) -> list[float]:
    """A short call's time is the host's, which varies more, so it gets more rounds."""
    repeats, rounds = (500, 41) if calls[0]().numel() < 1 << 16 else (10, 11)
    return [1e6 * each for each in seconds_by_turns(calls, torch.cuda.synchronize, repeats, rounds)]


def serve() -> None:
    """Plans every case, and then times one for each line of the standard input."""
    for index in range(len(CASES)):
        call_of(torch.fft, index)()
    print(flush=True)
    for line in sys.stdin:
        print(*microseconds(call_of(torch.fft, int(line))), flush=True)


def compare(command: str) -> None:
    arguments = [command, "run", "--", sys.executable, __file__, "--serve"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as dropin:
        assert dropin.stdin
        assert dropin.stdout
        for index in range(len(CASES)):
            call_of(surefft, index)()
        dropin.stdout.readline()
        print_versions(surefft, torch)
        print("call\tshape\tview\taxes\ttorch_us\tsurefft_us\tratio\tdropin_us\tratio\tdifference")
        for index, (function, shape, _, view, axes) in enumerate(CASES):
            peer, own = call_of(torch.fft, index), call_of(surefft, index)
            difference = float((own() - peer()).norm() / peer().norm())
            theirs, ours = microseconds(peer, own)
            print(index, file=dropin.stdin, flush=True)
            dropped = float(dropin.stdout.readline())
            times = f"{theirs:.1f}\t{ours:.1f}\t{theirs / ours:.2f}"
            print(
                f"{function}\t{'x'.join(map(str, shape))}\t{view}\t{axes}\t{times}"
                f"\t{dropped:.1f}\t{theirs / dropped:.2f}\t{difference:.0e}"
            )


if __name__ == "__main__":
    os.environ["SUREFFT_COMPILE"] = "wait"
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--serve":
        serve()
    else:
        compare(sys.argv[1])
