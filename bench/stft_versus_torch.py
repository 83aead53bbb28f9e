"""Times stft and istft against PyTorch's on a GPU, and shows how far their results differ."""

import argparse
from collections.abc import Callable

import torch
from timing import print_versions, seconds

import surefft


def compare(
    name: str, ours: Callable[[], torch.Tensor], theirs: Callable[[], torch.Tensor]
) -> None:
    difference = (ours() - theirs()).norm() / theirs().norm()
    our_time, their_time = (
        1e3 * seconds(call, torch.cuda.synchronize, 1, 9) for call in (ours, theirs)
    )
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
    print_versions(surefft, torch)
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
