"""The default recipe's views, network and losses, written in PyTorch as a peer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_contrast import blur_matrix, nearest, normalise, pair_loss, quantise, rotation

SIDE, TEMPERATURE = 64, 0.2


class Views(nn.Module):
    """The brightness and the local contrast of stamps that keep their axes."""

    def __init__(self) -> None:
        super().__init__()
        self.axis = nn.Buffer((2 * torch.arange(SIDE) + 1 - SIDE) / SIDE)
        self.fine = nn.Buffer(blur_matrix(0.5, SIDE))
        self.broad = nn.Buffer(blur_matrix(2, SIDE))

    def forward(self, stamps: Tensor, plain: bool) -> Tensor:
        """A random view of each stamp or, if `plain`, its four mirror images."""
        if plain:
            flips = [stamps, stamps.flip(2), stamps.flip(3), stamps.flip(2, 3)]
            light = torch.cat(flips, 1).flatten(0, 1)
        else:
            light = self.random(stamps)
        fine, broad = (blur @ light @ blur.T for blur in (self.fine, self.broad))
        ratio = (fine - broad) / (0.05 * broad.clamp(min=0) + 0.03)
        contrast = ratio * (1 + ratio.square()).sqrt().rsqrt()
        return torch.stack([2 * fine, contrast], -1).permute(0, 3, 1, 2)

    def random(self, stamps: Tensor) -> Tensor:
        draws = 2 * torch.rand(11, len(stamps), device=stamps.device) - 1
        tilt, half_turn, mirror, zoom, shear = draws[:5]
        axes = torch.stack([(0.05 * shear).exp(), mirror.sign() * (-0.05 * shear).exp()], -1)
        scale = ((0.1 * zoom).exp() * half_turn.sign())[:, None] * axes
        warp = (scale[:, :, None] * rotation(0.15 * tilt))[:, None, None]
        x, y = self.axis[None, None, :, None], self.axis[None, :, None, None]
        grid = x * warp[..., 0] + y * warp[..., 1] + 0.02 * draws[5:7].T[:, None, None]
        light = functional.grid_sample(stamps, grid, "bilinear", "border", False)[:, 0]
        tone, gain, offset, noise = draws[7:].view(4, -1, 1, 1)
        tone = (0.5 * tone).exp()
        light = light * tone / (1 + (tone - 1) * light.clamp(0, 1))
        grain = math.sqrt(3) * (2 * torch.rand_like(light) - 1)
        return (0.15 * gain).exp() * light + 0.02 * offset + 0.01 * (1 + noise) * grain


class Taught(nn.Module):
    """Its backbone is frozen. As in Contrastive, no code is revived and there is no schedule."""

    BATCH, LEARNING_RATE = 48, 1e-3

    def __init__(self, variance: float) -> None:
        super().__init__()
        self.variance = variance
        self.views = Views()
        layers: list[nn.Module] = []
        for given, made, size in (
            (2, 16, 4),
            (16, 32, 4),
            (32, 48, 3),
            (48, 64, 4),
            (64, 64, 3),
            (64, 96, 4),
        ):
            layers += [nn.Conv2d(given, made, size, size - 2, 1), nn.ReLU(True)]
        layers += [nn.Flatten(), nn.Linear(96 * 4 * 4, 192), nn.ReLU(True)]
        self.backbone = nn.Sequential(*layers).requires_grad_(False)
        self.projection = nn.Linear(192, 256)
        self.codebook = nn.Parameter(torch.cartesian_prod(*4 * [torch.tensor([-0.8, 0.8])]))
        self.map = nn.Linear(256, 256)
        self.decoder = nn.Sequential(
            nn.ConvTranspose2d(16, 16, 4, 2, 1), nn.ReLU(True), nn.ConvTranspose2d(16, 1, 8, 8)
        )

    def features(self, stamps: Tensor, plain: bool) -> Tensor:
        with torch.no_grad():
            with torch.autocast(stamps.device.type, enabled=False):
                views = self.views(stamps, plain)
            features: Tensor = self.backbone(views)
        return features

    def encode(self, stamps: Tensor) -> Tensor:
        features = self.features(stamps, True).view(len(stamps), 4, -1).mean(1)
        return nearest(normalise(self.projection(features).float()), self.codebook)

    def forward(self, stamps: Tensor) -> Tensor:
        """The loss."""
        twice = stamps.repeat_interleave(2, 0)
        z = normalise(self.projection(self.features(twice, False)).float())
        quantised, loss = quantise(z, self.codebook)
        drawn = self.decoder(self.map(quantised).relu().view(-1, 4, 4, 16).permute(0, 3, 1, 2))
        loss = loss + functional.mse_loss(drawn.float(), twice) / self.variance
        return loss + pair_loss(quantised, TEMPERATURE)
