"""The contrast recipe's views, network and losses, written in PyTorch as a peer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

SIDE, FIELD, BLUR_REACH, TEMPERATURE, COMMITMENT = 32, 0.8, 7, 0.1, 0.25


def blur_matrix(sigma: float, side: int = SIDE) -> Tensor:
    """A Gaussian blur along one axis, with the edges continued outwards."""
    offsets = torch.arange(-BLUR_REACH, BLUR_REACH + 1)
    taps = torch.softmax(-(offsets**2) / (2 * sigma**2), 0)
    sources = (torch.arange(side)[:, None] + offsets).clamp(0, side - 1)
    return torch.zeros(side, side).scatter_add(1, sources, taps.expand(side, -1))


def rotation(angle: Tensor) -> Tensor:
    return torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], -1).view(-1, 2, 2)


class Views(nn.Module):
    """Local contrast of warped stamps, with false neighbours, other tones and noise."""

    def __init__(self) -> None:
        super().__init__()
        self.axis = nn.Buffer((2 * torch.arange(SIDE) + 1 - SIDE) / SIDE)
        self.fine = nn.Buffer(blur_matrix(0.6))
        self.broad = nn.Buffer(blur_matrix(1.6))

    def forward(self, stamps: Tensor, plain: bool) -> Tensor:
        """A random view of each stamp or, if `plain`, its eight fixed ones."""
        x, y = self.axis[None, :], self.axis[:, None]
        light = self.fixed(stamps) if plain else self.random(stamps, x, y)
        fine, broad = (blur @ light @ blur.T for blur in (self.fine, self.broad))
        ratio = (fine - broad) / (0.05 * broad.clamp(min=0) + 0.03)
        fade = (5 * (1 - torch.hypot(x, y))).clamp(0, 1)
        return (ratio * (1 + ratio.square()).pow(-0.25) * fade)[:, None]

    def sample(self, stamps: Tensor, warp: Tensor, shift: Tensor) -> Tensor:
        x, y = self.axis[None, None, :, None], self.axis[None, :, None, None]
        grid = x * warp[:, None, None, :, 0] + y * warp[:, None, None, :, 1] + shift[:, None, None]
        return functional.grid_sample(stamps, grid, "bilinear", "border", False)[:, 0]

    def fixed(self, stamps: Tensor) -> Tensor:
        copy = torch.arange(8 * len(stamps), device=stamps.device) % 8
        mirror = torch.stack([torch.ones_like(copy), 1 - 2 * (copy % 2)], -1)
        turn = rotation((copy // 4 + copy // 2 % 2 * 4) * math.pi / 4)
        warp = FIELD * mirror[:, :, None] * turn
        return self.sample(stamps.repeat_interleave(8, 0), warp, torch.zeros_like(warp[:, 0]))

    def random(self, stamps: Tensor, x: Tensor, y: Tensor) -> Tensor:
        draws = 2 * torch.rand(23, len(stamps), device=stamps.device) - 1
        first, second, mirror, zoom, shear = draws[:5]
        axes = torch.stack([(0.275 * shear).exp(), mirror.sign() * (-0.275 * shear).exp()], -1)
        scale = FIELD * (0.2 * zoom).exp()[:, None] * axes
        warp = rotation(math.pi * second) @ (scale[:, :, None] * rotation(math.pi * first))
        light = self.sample(stamps, warp, 0.03 * draws[5:7].T)
        distance, angle, size, share = draws[7:19].view(4, 3, -1, 1, 1)
        reach, angle = 0.65 + 0.35 * distance, math.pi * angle
        squared = (x - reach * angle.cos()).square() + (y - reach * angle.sin()).square()
        bump = (1 - squared / (0.08 * (0.75 + 0.75 * size).exp()).square()).clamp(0, 1)
        light = light + (1.3 * share.clamp(min=0).square() * bump**3).sum(0)
        tone, gain, offset, noise = draws[19:].view(4, -1, 1, 1)
        light = light * tone.exp() / (1 + (tone.exp() - 1) * light.clamp(0, 1))
        grain = math.sqrt(3) * (2 * torch.rand_like(light) - 1)
        return (0.3 * gain).exp() * light + 0.04 * offset + 0.01 * (1 + noise) * grain


def normalise(rows: Tensor) -> Tensor:
    return rows * (rows.square().mean(1, keepdim=True) + 1e-6).rsqrt()


def nearest(latents: Tensor, codebook: Tensor) -> Tensor:
    with torch.no_grad(), torch.autocast(latents.device.type, enabled=False):
        return (codebook.square().sum(1) - 2 * latents.view(-1, 64, 4) @ codebook.T).argmin(-1)


def quantise(z: Tensor, codebook: Tensor) -> tuple[Tensor, Tensor]:
    """The nearest vectors, which pass their gradient straight through, and the quantiser's loss."""
    e = functional.embedding(nearest(z, codebook), codebook).flatten(1)
    loss = functional.mse_loss(e, z.detach()) + COMMITMENT * functional.mse_loss(z, e.detach())
    return z + (e - z).detach(), loss


def pair_loss(rows: Tensor, temperature: float) -> Tensor:
    """NT-Xent, for rows that come in pairs."""
    points = normalise(rows)
    numbers = torch.arange(len(points), device=points.device)
    logits = (points @ points.T).float() / (points.shape[1] * temperature)
    return functional.cross_entropy(
        logits.masked_fill(numbers[:, None] == numbers, -torch.inf), numbers ^ 1
    )


class Contrastive(nn.Module):
    """It leaves out the revival of unused codes and the schedule, which favours the peer."""

    BATCH, LEARNING_RATE = 96, 2e-3

    def __init__(self, variance: float) -> None:
        super().__init__()
        self.variance = variance
        self.views = Views()
        self.encoder = nn.Sequential(
            *(nn.Conv2d(1, 32, 4, 2, 1), nn.ReLU(True), nn.Conv2d(32, 64, 4, 2, 1), nn.ReLU(True)),
            *(nn.Conv2d(64, 64, 3, padding=1), nn.ReLU(True)),
        )
        radius = torch.hypot(torch.arange(8.0)[:, None] - 3.5, torch.arange(8.0) - 3.5).flatten()
        rings = (1 - (radius / 1.2 - torch.arange(3)[:, None] - 0.5).abs()).clamp(min=0)
        self.rings = nn.Buffer(rings / rings.sum(1, keepdim=True))
        self.projection = nn.Linear(192, 256).requires_grad_(False)
        self.codebook = nn.Parameter(torch.cartesian_prod(*4 * [torch.tensor([-0.8, 0.8])]))
        self.head = nn.Sequential(nn.Linear(256, 256), nn.ReLU(True), nn.Linear(256, 64))
        self.map = nn.Linear(256, 512)
        self.decoder = nn.Sequential(
            nn.ConvTranspose2d(32, 32, 4, 2, 1), nn.ReLU(True), nn.ConvTranspose2d(32, 1, 8, 8)
        )

    def features(self, stamps: Tensor, plain: bool) -> Tensor:
        with torch.no_grad(), torch.autocast(stamps.device.type, enabled=False):
            views = self.views(stamps, plain)
        maps: Tensor = self.encoder(views)
        return (self.rings @ maps.flatten(2).transpose(1, 2)).flatten(1)

    def encode(self, stamps: Tensor) -> Tensor:
        features = self.features(stamps, True).view(len(stamps), 8, -1).mean(1)
        return nearest(normalise(self.projection(features).float()), self.codebook)

    def forward(self, stamps: Tensor) -> Tensor:
        """The loss."""
        twice = stamps.repeat_interleave(2, 0)
        projected = self.projection(self.features(twice, False)).float()
        z = normalise(projected - projected.mean(0))
        quantised, loss = quantise(z, self.codebook)
        drawn = self.decoder(self.map(quantised).relu().view(-1, 4, 4, 32).permute(0, 3, 1, 2))
        loss = loss + functional.mse_loss(drawn.float(), twice) / self.variance
        return loss + pair_loss(self.head(quantised).float(), TEMPERATURE)
