"""Each kind of layer that a recipe can name, in PyTorch. Maps are (N, channels, height, width)."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Options = Mapping[str, Any]


def flat(maps: Tensor) -> Tensor:
    """In vqmorph's order, with a pixel's channels together."""
    return maps.permute(0, 2, 3, 1).flatten(1)


def unflat(rows: Tensor, side: int) -> Tensor:
    return rows.view(len(rows), side, side, -1).permute(0, 3, 1, 2)


class Layer(nn.Module):
    """`arrays` are its parameters in vqmorph's layout, by the ends of their names."""

    def __init__(self, options: Options, arrays: Mapping[str, Tensor], learns: bool) -> None:
        super().__init__()
        self.options = options
        self.apply_type = getattr(self, options["type"])
        self.arrays = nn.ParameterDict()
        for name, array in arrays.items():
            moves = learns and bool(options.get("learns", 1)) and "running" not in name
            self.arrays[name.replace(".", "_")] = nn.Parameter(self.from_ours(array), moves)

    def from_ours(self, array: Tensor) -> Tensor:
        if array.ndim < 4:
            return array.clone()
        is_conv = "conv" in self.options["type"]
        return (array.permute(0, 3, 1, 2) if is_conv else array.flatten(1)).contiguous().clone()

    def forward(self, inputs: list[Tensor], views: int) -> tuple[Tensor, int]:
        """The output, and how many maps in a row it has for each galaxy."""
        kind = self.options["type"]
        output = self.apply_type(*inputs)
        if kind in ("rings", "global_pool", "mean_of_views") and views > 1:
            output, views = output.unflatten(0, (-1, views)).mean(1), 1
        activation = self.options.get("activation", "none")
        if activation == "relu" and "conv" in kind:
            return output.relu_(), views
        activate: Callable[[Tensor], Tensor] = getattr(self, activation)
        return activate(output), views

    def padding(self) -> tuple[int, int, int]:
        stride = int(self.options.get("stride", 1))
        both = max(int(self.options["kernel"]) - stride, 0)
        return stride, both // 2, both - both // 2

    def conv(self, x: Tensor) -> Tensor:
        stride, before, after = self.padding()
        if before != after:
            x, before = functional.pad(x, (before, after) * 2), 0
        return functional.conv2d(x, self.arrays["weight"], self.arrays["bias"], stride, before)

    def transposed_conv(self, x: Tensor) -> Tensor:
        stride, before, after = self.padding()
        spare = max(stride - int(self.options["kernel"]), 0)
        weight, bias = self.arrays["weight"], self.arrays["bias"]
        y = functional.conv_transpose2d(x, weight, bias, stride, before, spare)
        return y if before == after else y[:, :, :-1, :-1]

    def dense(self, x: Tensor) -> Tensor:
        y = functional.linear(flat(x), self.arrays["weight"], self.arrays["bias"])
        return unflat(y, int(self.options.get("side", 1)))

    def none(self, x: Tensor) -> Tensor:
        return x

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def gelu(self, x: Tensor) -> Tensor:
        return functional.gelu(x, approximate="tanh")

    def silu(self, x: Tensor) -> Tensor:
        return functional.silu(x)

    def add(self, first: Tensor, *others: Tensor) -> Tensor:
        return sum(others, first)

    def concatenate(self, *inputs: Tensor) -> Tensor:
        side = max(x.shape[-1] for x in inputs)
        return torch.cat([x.expand(-1, -1, side, side) for x in inputs], 1)

    def max_pool(self, x: Tensor) -> Tensor:
        pooled: Tensor = functional.max_pool2d(x, 2)
        return pooled

    def average_pool(self, x: Tensor) -> Tensor:
        return functional.avg_pool2d(x, 2)

    def upsample(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2)

    def global_pool(self, x: Tensor) -> Tensor:
        return x.mean((2, 3), keepdim=True)

    def mean_of_views(self, x: Tensor) -> Tensor:
        return x

    def rings(self, x: Tensor) -> Tensor:
        side, count = x.shape[-1], int(self.options["count"])
        axis = torch.arange(side, device=x.device) - (side - 1) / 2
        radius = torch.hypot(axis[:, None], axis).flatten() / (0.45 * side / count)
        weights = (1 - (radius - torch.arange(count, device=x.device)[:, None] - 0.5).abs()).relu()
        means = weights / weights.sum(1, keepdim=True) @ x.flatten(2).transpose(1, 2)
        return unflat(means.flatten(1), 1)

    def centre(self, x: Tensor) -> Tensor:
        return x.float() - x.float().mean(0) if self.training else x

    def normalise(self, x: Tensor) -> Tensor:
        return x.float() * (x.float().square().mean((1, 2, 3), keepdim=True) + 1e-6).rsqrt()

    def group_norm(self, x: Tensor) -> Tensor:
        groups = int(self.options["groups"])
        return functional.group_norm(x, groups, self.arrays["weight"], self.arrays["bias"])

    def batch_norm(self, x: Tensor) -> Tensor:
        names = ("running_mean", "running_variance", "weight", "bias")
        mean, variance, weight, bias = (self.arrays[name] for name in names)
        return functional.batch_norm(x, mean, variance, weight, bias, self.training)

    def attention(self, x: Tensor) -> Tensor:
        tokens = x.flatten(2).transpose(1, 2)
        triples = functional.linear(tokens, self.arrays["qkv_weight"], self.arrays["qkv_bias"])
        heads = triples.unflatten(2, (3, int(self.options.get("heads", 1)), -1))
        queries, keys, values = heads.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(queries, keys, values).transpose(1, 2)
        y = functional.linear(mixed.flatten(2), self.arrays["out_weight"], self.arrays["out_bias"])
        return unflat(y, x.shape[-1])
