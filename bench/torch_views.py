"""The views that a recipe's network sees of one-band stamps, written in PyTorch as a peer."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

BLUR_REACH = 7


def blur_matrix(sigma: float, side: int) -> Tensor:
    """A Gaussian blur along one axis, with the edges continued outwards."""
    offsets = torch.arange(-BLUR_REACH, BLUR_REACH + 1)
    taps = torch.softmax(-(offsets**2) / (2 * sigma**2), 0)
    sources = (torch.arange(side)[:, None] + offsets).clamp(0, side - 1)
    return torch.zeros(side, side).scatter_add(1, sources, taps.expand(side, -1))


def rotation(angle: Tensor) -> Tensor:
    return torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], -1).view(-1, 2, 2)


class Views(nn.Module):
    """Local contrast of warped stamps, with false neighbours, other tones and noise."""

    def __init__(self, recipe: Mapping[str, Any]) -> None:
        super().__init__()
        side = recipe["network"]["view_side"]
        self.count = recipe["network"]["views"]
        self.optics = recipe["network"]["optics"]
        self.range = recipe["training"]["augmentation"]
        self.axis = nn.Buffer((2 * torch.arange(side) + 1 - side) / side)
        self.fine = nn.Buffer(blur_matrix(self.optics["fine_sigma"], side))
        self.broad = nn.Buffer(blur_matrix(self.optics["broad_sigma"], side))

    def forward(self, stamps: Tensor) -> Tensor:
        """A random view of each stamp in training, and otherwise its fixed ones."""
        x, y = self.axis[None, :], self.axis[:, None]
        light = self.random(stamps, x, y) if self.training else self.fixed(stamps)
        fine, broad = (blur @ light @ blur.T for blur in (self.fine, self.broad))
        ratio = (fine - broad) / (self.optics["unit"] * broad.clamp(min=0) + self.optics["floor"])
        contrast = ratio * (1 + ratio.square()).sqrt().rsqrt()
        if self.optics["with_brightness"]:
            return torch.stack([2 * fine, contrast], -1).permute(0, 3, 1, 2)
        return (contrast * (5 * (1 - torch.hypot(x, y))).clamp(0, 1))[:, None]

    def sample(self, stamps: Tensor, warp: Tensor, shift: Tensor) -> Tensor:
        x, y = self.axis[None, None, :, None], self.axis[None, :, None, None]
        grid = x * warp[:, None, None, :, 0] + y * warp[:, None, None, :, 1] + shift[:, None, None]
        return functional.grid_sample(stamps, grid, "bilinear", "border", False)[:, 0]

    def fixed(self, stamps: Tensor) -> Tensor:
        if self.count <= 4 and self.optics["field"] == 1 and len(self.axis) == stamps.shape[-1]:
            flips = [stamps, stamps.flip(2), stamps.flip(3), stamps.flip(2, 3)]
            return torch.cat(flips[: self.count], 1).flatten(0, 1)
        copy = torch.arange(self.count * len(stamps), device=stamps.device) % self.count
        mirror = torch.stack([torch.ones_like(copy), 1 - 2 * (copy % 2)], -1)
        turn = rotation((copy // 4 + copy // 2 % 2 * 4) * math.pi / 4)
        warp = self.optics["field"] * mirror[:, :, None] * turn
        copies = stamps.repeat_interleave(self.count, 0)
        return self.sample(copies, warp, torch.zeros_like(warp[:, 0]))

    def random(self, stamps: Tensor, x: Tensor, y: Tensor) -> Tensor:
        most = self.range
        draws = 2 * torch.rand(23, len(stamps), device=stamps.device) - 1
        first, second, mirror, zoom, shear = draws[:5]
        stretch = (most["shear"] / 2 * shear).exp()
        axes = torch.stack([stretch, mirror.sign() / stretch], -1)
        scale = (self.optics["field"] * (most["zoom"] * zoom).exp()[:, None] * axes)[:, :, None]
        if most["tilt"]:
            warp = second.sign()[:, None, None] * scale * rotation(most["tilt"] * first)
        else:
            warp = rotation(math.pi * second) @ (scale * rotation(math.pi * first))
        light = self.sample(stamps, warp, most["shift"] * draws[5:7].T)
        if most["companions"]:
            distance, angle, size, share = draws[7:19].view(4, 3, -1, 1, 1)
            reach, angle = 0.65 + 0.35 * distance, math.pi * angle
            squared = (x - reach * angle.cos()).square() + (y - reach * angle.sin()).square()
            bump = (1 - squared / (0.08 * (0.75 + 0.75 * size).exp()).square()).clamp(0, 1)
            light = light + (most["companions"] * share.clamp(min=0).square() * bump**3).sum(0)
        tone, gain, offset, noise = draws[19:].view(4, -1, 1, 1)
        tone = (most["tone"] * tone).exp()
        light = light * tone / (1 + (tone - 1) * light.clamp(0, 1))
        grain = most["noise"] / 2 * (1 + noise) * math.sqrt(3) * (2 * torch.rand_like(light) - 1)
        return (most["gain"] * gain).exp() * light + most["offset"] * offset + grain
