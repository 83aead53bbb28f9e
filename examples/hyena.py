"""A Hyena block in PyTorch: a gated causal convolution that is as long as the sequence."""

import torch

import surefft


class HyenaBlock(torch.nn.Module):  # type: ignore[misc]
    """Mixes sequences of the shape batch x length x width. No output sees a later input."""

    def __init__(self, width: int, hidden: int = 16) -> None:
        super().__init__()
        self.project = torch.nn.Linear(width, 3 * width)
        self.short = torch.nn.Conv1d(3 * width, 3 * width, 3, padding=2, groups=3 * width)
        self.times = torch.nn.Linear(1, hidden)
        self.taps = torch.nn.Linear(hidden, width)
        self.decay = torch.nn.Parameter(torch.linspace(3, 15, width))
        self.finish = torch.nn.Linear(width, width)

    def filters(self, length: int) -> torch.Tensor:
        """A small network gives each channel's filter as a function of time, which decays."""
        time = torch.linspace(0, 1, length, device=self.decay.device)[:, None]
        taps = self.taps(torch.sin(10 * self.times(time))) * torch.exp(-self.decay * time)
        return taps.T[None].contiguous() / length**0.5

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        length = x.shape[1]
        values, before, after = self.short(self.project(x).mT)[..., :length].chunk(3, dim=1)
        k = self.filters(length)
        y = surefft.convolve(values, k, "causal", axes=-1, before=before, after=after)
        return self.finish(y.mT)


if __name__ == "__main__":
    # The block learns to repeat its input 20 steps later, in mixed precision.
    device = "cuda" if torch.cuda.is_available() else "cpu"
    block = HyenaBlock(width=16).to(device)
    optimizer = torch.optim.Adam(block.parameters(), 0.01)
    for step in range(201):
        x = torch.randn(16, 64, 16, device=device).cumsum(1) / 8
        with torch.autocast(device, torch.bfloat16):
            y = block(x)
        loss = torch.nn.functional.mse_loss(y[:, 20:].float(), x[:, :-20])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 100 == 0:
            print(f"step {step}: loss {loss.item():.2e}")
