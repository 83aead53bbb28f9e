"""Saves PyTorch's transforms of fixed data in the file named by its argument."""

import sys

import numpy as np
import torch

torch.manual_seed(1)
real = torch.randn(12, 30, 47).cuda()
pairs = torch.randn(12, 30, 47, dtype=torch.complex64).cuda()
window = torch.hann_window(64).cuda()
stft = torch.stft(real.flatten(), 64, 16, window=window, return_complex=True)
results = {
    "fft": torch.fft.fft(pairs),
    "ifft2": torch.fft.ifft2(pairs),
    "fftn": torch.fft.fftn(pairs),
    "rfft": torch.fft.rfft(real),
    "rfft2": torch.fft.rfft2(real),
    "round trip": torch.fft.irfftn(torch.fft.rfftn(real), real.shape),
    "leading axes": torch.fft.ifft2(pairs, dim=(0, 1)),
    "view": torch.fft.fft(pairs[::2, 3:20].permute(2, 1, 0), dim=0),
    "windows": torch.fft.rfft(real.flatten().unfold(0, 64, 16)),
    "stft": stft,
    "istft": torch.istft(stft, 64, 16, window=window),
    "double": torch.fft.fft(pairs.cdouble()),
    "real double": torch.fft.rfft(real.double()),
    "work area": torch.fft.fft(torch.randn(65536, dtype=torch.complex64).cuda()),
    # Large enough to span several of the pieces that an expandable segment is mapped in.
    "large": torch.fft.fft(pairs.repeat(500, 1, 1))[-12:],
}

# PyTorch takes only powers of two in half precision.
halves = real[:, :16, :32].half()
results["half rfft2"] = torch.view_as_real(torch.fft.rfft2(halves))
results["half ifft"] = torch.view_as_real(torch.fft.ifft(pairs[..., :32].chalf()))
results["half round trip"] = torch.fft.irfft(torch.fft.rfft(halves))

leaf = real.clone().requires_grad_()
(torch.fft.rfft2(leaf) * pairs[..., :24]).real.sum().backward()
results["gradient"] = leaf.grad

source = real.clone()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    results["graph"] = torch.fft.rfft2(source)
source.copy_(real.flip(0))
graph.replay()

np.savez(sys.argv[1], **{name: result.cpu().numpy() for name, result in results.items()})
