"""Times stft and istft against PyTorch's on a GPU, and shows how far their results differ."""

import argparse
from collections.abc import Callable

import torch

import surefft


def milliseconds(call: Callable[[], torch.Tensor]) -> float:
    """The median of nine calls, after one that plans."""
    times = []
    for _ in range(10):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return float(sorted(times[1:])[4])


def compare(
    name: str, ours: Callable[[], torch.Tensor], theirs: Callable[[], torch.Tensor]
) -> None:
    difference = (ours() - theirs()).norm() / theirs().norm()
    our_time, their_time = milliseconds(ours), milliseconds(theirs)
    print(
        f"{name}: surefft {our_time:.3f} ms, torch {their_time:.3f} ms, "
        f"{their_time / our_time:.2f} times as fast; they differ by {difference:.1e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1 << 26)
    parser.add_argument("--frame", type=int, default=400)
    parser.add_argument("--hop", type=int, default=160)
    given = parser.parse_args()
    samples, frame, hop = given.samples, given.frame, given.hop
    x = torch.randn(samples, device="cuda")
    window = torch.hann_window(frame, device="cuda")
    compare(
        "stft",
        lambda: surefft.stft(x, frame, hop).mT,
        lambda: torch.stft(x, frame, hop, window=window, return_complex=True),
    )
    spectra = surefft.stft(x, frame, hop)
    compare(
        "istft",
        lambda: surefft.istft(spectra, frame, hop, samples),
        lambda: torch.istft(spectra.mT, frame, hop, window=window, length=samples),
    )


if __name__ == "__main__":
    main()
