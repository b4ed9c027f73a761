"""The paper's VQ-VAE and its whole training step, written in PyTorch as a peer."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

COMMITMENT, LAMBDA = 0.25, 0.1


def residual_layers() -> dict[str, nn.Module]:
    layers: dict[str, nn.Module] = {}
    for block in "12":
        layers[f"residual{block}a"] = nn.Conv2d(128, 32, 3, padding=1)
        layers[f"residual{block}b"] = nn.Conv2d(32, 128, 1)
    return layers


def residual_stack(half: nn.ModuleDict, h: Tensor) -> Tensor:
    for block in "12":
        h = h + half[f"residual{block}b"](half[f"residual{block}a"](h.relu()).relu_())
    return h.relu()


def silhouette(codes: Tensor) -> Tensor:
    """Of the best two medoids, with no transfer to the host."""
    n = len(codes)
    distance = (codes[:, None] != codes[None]).sum(-1).float()
    cost = torch.minimum(distance[:, None], distance[None]).sum(-1)
    index = torch.arange(n, device=codes.device)
    pair = cost.masked_fill(index[:, None] >= index[None], torch.inf).argmin().view(1)
    side = (distance[pair % n] < distance[pair // n])[0]
    together = side[:, None] == side[None]
    own, other = together.sum(1) - 1, (~together).sum(1)
    a = (distance * together).sum(1) / own.clamp(min=1)
    b = (distance * ~together).sum(1) / other.clamp(min=1)
    return ((b - a) / torch.maximum(a, b).clamp(min=1e-9) * (own > 0) * (other > 0)).mean()


class VqVae(nn.Module):
    """Its parameters have the names that ours have in model.h5."""

    BATCH, LEARNING_RATE = 32, 3e-4

    def __init__(self, variance: float) -> None:
        super().__init__()
        self.variance = variance
        self.encoder = nn.ModuleDict(
            {
                "down1": nn.Conv2d(1, 64, 4, 2, 1),
                "down2": nn.Conv2d(64, 128, 4, 2, 1),
                "down3": nn.Conv2d(128, 128, 4, 2, 1),
                "mix": nn.Conv2d(128, 128, 3, padding=1),
                **residual_layers(),
                "latent": nn.Conv2d(128, 64, 1),
            }
        )
        self.codebook = nn.Parameter(torch.empty(16, 64).uniform_(-0.2, 0.2))
        self.decoder = nn.ModuleDict(
            {
                "mix": nn.Conv2d(64, 128, 3, padding=1),
                **residual_layers(),
                "up1": nn.ConvTranspose2d(128, 128, 4, 2, 1),
                "up2": nn.ConvTranspose2d(128, 64, 4, 2, 1),
                "up3": nn.ConvTranspose2d(64, 1, 4, 2, 1),
            }
        )

    def load(self, weights: Mapping[str, Tensor]) -> None:
        self.load_state_dict({name: from_ours(array) for name, array in weights.items()})

    def latents(self, images: Tensor) -> Tensor:
        """Shaped (N, 8, 8, 64), in fp32."""
        h = images
        for name in ("down1", "down2", "down3"):
            h = self.encoder[name](h).relu_()
        h = self.encoder["latent"](residual_stack(self.encoder, self.encoder["mix"](h)))
        return h.permute(0, 2, 3, 1).float()

    def nearest(self, latents: Tensor) -> Tensor:
        with torch.no_grad(), torch.autocast(latents.device.type, enabled=False):
            return (self.codebook.square().sum(1) - 2 * latents @ self.codebook.T).argmin(-1)

    def encode(self, images: Tensor) -> Tensor:
        return self.nearest(self.latents(images)).flatten(1)

    def forward(self, images: Tensor) -> Tensor:
        """The loss."""
        z = self.latents(images)
        codes = self.nearest(z)
        e = functional.embedding(codes, self.codebook)
        h = (z + (e - z).detach()).permute(0, 3, 1, 2)
        h = residual_stack(self.decoder, self.decoder["mix"](h))
        h = self.decoder["up3"](self.decoder["up2"](self.decoder["up1"](h).relu_()).relu_())
        return (
            functional.mse_loss(h.float(), images) / self.variance
            + functional.mse_loss(e, z.detach())
            + COMMITMENT * functional.mse_loss(z, e.detach())
            + LAMBDA * (1 - silhouette(codes.flatten(1)))
        )


def from_ours(array: Tensor) -> Tensor:
    """We keep a kernel's channels last; PyTorch's shape has them second."""
    return array.permute(0, 3, 1, 2) if array.ndim == 4 else array
