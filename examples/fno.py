"""A layer of a Fourier neural operator in PyTorch, which is then taught to blur."""

import torch

import surefft


class FourierLayer(torch.nn.Module):  # type: ignore[misc]
    """Mixes the channels of the lowest modes of planes: batch x channels x height x width."""

    def __init__(self, channels: int, modes: int) -> None:
        super().__init__()
        # The first axis has frequencies of both signs. A real signal's last axis needs only one.
        self.bins = 2 * modes, modes
        weights = torch.randn(channels, channels, *self.bins, dtype=torch.complex64)
        self.weights = torch.nn.Parameter(weights / channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        kept = surefft.rfft2(x, bins=self.bins, centered=True)
        # This is einsum("bixy,ioxy->boxy"), for which the host takes longer than a GPU does for the
        # whole layer. With hundreds of channels use einsum, which does not store the products.
        mixed = (kept.unsqueeze(2) * self.weights).sum(1)
        return surefft.irfft2(mixed, x.shape[-2:], centered=True)


if __name__ == "__main__":
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layer = FourierLayer(channels=4, modes=6).to(device)
    optimizer = torch.optim.Adam(layer.parameters(), 0.02)
    rows, columns = surefft.fftfreq(33, xp=torch), surefft.rfftfreq(33, xp=torch)
    blur = torch.exp(-200 * (rows[:, None] ** 2 + columns**2)).to(device)
    for step in range(101):
        x = torch.randn(8, 4, 33, 33, device=device)
        loss = torch.nn.functional.mse_loss(
            layer(x), surefft.irfft2(surefft.rfft2(x) * blur, (33, 33))
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.2e}")
