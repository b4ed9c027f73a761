"""Builds any recipe's model and losses in PyTorch, as a peer."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_layers import Layer, Options, flat
from torch_quantisers import Quantiser, Stage
from torch_views import Views

Recipe = Mapping[str, Any]
WORDS = ("name", "type", "from", "activation", "distance", "levels", "layers")
QUANTISER_SETTINGS = ("commitment", "ema", "ema_decay", "revive")


def resolved(entry: Options, variables: Mapping[str, Any], whole: bool = False) -> dict[str, Any]:
    """With a number for each option such as width/2."""
    options = dict(entry)
    for key, text in entry.items():
        terms = re.findall(r"([*/])\s*([\w.+-]+)", f"*{text}")
        known = all(word in variables or word[0].isdigit() for _, word in terms)
        if key not in WORDS and isinstance(text, str) and known:
            value = 1.0
            for sign, word in terms:
                number = float(variables.get(word, word))
                value = value * number if sign == "*" else value / number
                value = max(math.floor(value), 1) if whole and sign == "/" else value
            options[key] = value
    return options


def written_out(entries: list[Options], variables: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        options = resolved(entry, variables, whole=True)
        for turn in range(1, int(options.get("repeat", 0)) + 1):
            for inner in written_out(entry["layers"], variables):
                sources = [
                    x.replace("#", str(turn)) if isinstance(x, str) else x for x in inner["from"]
                ]
                yield {**inner, "name": inner["name"].replace("#", str(turn)), "from": sources}
        if "repeat" not in options and options.get("when", 1):
            given = options.get("from", -1)
            yield {"name": "", **options, "from": given if isinstance(given, list) else [given]}


class Network(nn.Module):
    def __init__(
        self, part: str, entries: list[dict[str, Any]], weights: Mapping[str, Tensor], learns: bool
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        self.sources: list[tuple[str, list[str]]] = []
        names = ["input"]
        for entry in entries:
            name = entry["name"] or f"layer{len(names)}"
            start = f"{part}.{name}."
            arrays = {x.removeprefix(start): y for x, y in weights.items() if x.startswith(start)}
            self.layers[f"at_{name}"] = Layer(entry, arrays, learns)
            self.sources.append(
                (name, [names[x] if isinstance(x, int) else x for x in entry["from"]])
            )
            names.append(name)

    def forward(self, first: Tensor, others: dict[str, Tensor], views: int = 1) -> Tensor:
        values = {name: (x, 1) for name, x in others.items()} | {"input": (first, views)}
        for name, sources in self.sources:
            inputs = [values[source][0] for source in sources]
            values[name] = self.layers[f"at_{name}"](inputs, values[sources[0]][1])
        return values[self.sources[-1][0]][0]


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


def pair_loss(points: Tensor, temperature: float) -> Tensor:
    """NT-Xent, for rows that come in pairs."""
    numbers = torch.arange(len(points), device=points.device)
    logits = (points @ points.T).float() / (points.shape[1] * temperature)
    return functional.cross_entropy(
        logits.masked_fill(numbers[:, None] == numbers, -torch.inf), numbers ^ 1
    )


class Model(nn.Module):
    """From vqmorph's weights. It has no colour network, and the silhouette has no gradient."""

    def __init__(self, recipe: Recipe, weights: Mapping[str, Tensor], variance: float) -> None:
        super().__init__()
        network, self.schedule = recipe["network"], recipe["training"]
        outputs = len(network.get("outputs", ()))
        variables = {**network, **self.schedule, **network["stamp"], "outputs": outputs}
        variables["has_colour"] = False
        self.variance, self.told = variance, len(network.get("numbers", ()))
        self.losses = [resolved(entry, variables) for entry in self.schedule["losses"]]
        self.views = Views(recipe) if network["view_side"] else None
        self.networks = nn.ModuleDict()
        for part in ("backbone", "encoder", "decoder", "head"):
            if part in network:
                entries = list(written_out(network[part]["layers"], variables))
                self.networks[part] = Network(part, entries, weights, part != "backbone")
        self.copies = 2 if "head" in network else 1
        self.quantiser = None
        if "quantiser" in network:
            options = {name: variables.get(name) for name in QUANTISER_SETTINGS}
            self.quantiser = Quantiser(options | resolved(network["quantiser"], variables), weights)

    def stages(self) -> list[Stage]:
        return [module for module in self.modules() if isinstance(module, Stage)]

    def ours(self) -> Iterator[tuple[str, nn.Parameter, Layer | None]]:
        """Each array under vqmorph's name, with the layer that knows its layout."""
        for number, stage in enumerate(self.stages(), 1):
            yield f"codebook{number if number > 1 else ''}", stage.vectors, None
        own = [] if self.quantiser is None else [("quantiser", self.quantiser.norm)]
        for path, layer in (*own, *self.networks.named_modules()):
            if isinstance(layer, Layer):
                for name, array in layer.arrays.items():
                    end = name if name.startswith("running") else name.replace("_", ".")
                    yield f"{path.replace('.layers.at_', '.')}.{end}", array, layer

    def adam(self, fused: bool = False, capturable: bool = False) -> torch.optim.Optimizer:
        learning = [array for array in self.parameters() if array.requires_grad]
        rate, decay = self.schedule["learning_rate"], self.schedule["weight_decay"]
        return torch.optim.AdamW(
            learning, rate, weight_decay=decay, fused=fused, capturable=capturable
        )

    def latents(self, stamps: Tensor, given: dict[str, Tensor]) -> Tensor:
        """Shaped (N, side, side, channels), in fp32. `given` may have the views and the numbers."""
        unknown = stamps.new_zeros(len(stamps), self.told, 1, 1)
        others = {"stamp": stamps, "numbers": unknown, **given}
        seen, views = given.get("views", stamps), 1
        if self.views is not None and "views" not in given:
            with torch.no_grad(), torch.autocast(stamps.device.type, enabled=False):
                seen, views = self.views(stamps), 1 if self.training else self.views.count
        if "backbone" in self.networks:
            with torch.no_grad():
                seen, views = self.networks["backbone"](seen, others, views), 1
        maps: Tensor = self.networks["encoder"](seen, others, views)
        return maps.permute(0, 2, 3, 1).float()

    def encode(self, stamps: Tensor) -> Tensor:
        assert self.quantiser is not None
        z = self.latents(stamps, {})
        with torch.autocast(stamps.device.type, enabled=False):
            codes: Tensor = self.quantiser(z.flatten(0, 2))[1]
        return codes.view(len(stamps), -1)

    def forward(
        self, stamps: Tensor, given: dict[str, Tensor], step: int = 0
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The loss, and for `learn` the codes and what each of the quantiser's stages was given.

        `given` may also have vqmorph's codes, which settle near ties.
        """
        z = self.latents(stamps, given)
        loss, codes, inputs = z.new_zeros(()), z.new_zeros(0), []
        if self.quantiser is not None:
            with torch.autocast(stamps.device.type, enabled=False):
                quantised, codes, loss, inputs = self.quantiser(z.flatten(0, 2), given.get("codes"))
            z = quantised.view(z.shape)
        z = z.permute(0, 3, 1, 2)
        drawn = self.networks["decoder"](z, {}).float()
        for options in self.losses:
            kind, weight = options["type"], options.get("weight", 1)
            if kind == "squared_error":
                term = functional.mse_loss(drawn, stamps) / self.variance
            elif kind == "absolute_error":
                term = functional.l1_loss(drawn, stamps) / math.sqrt(self.variance)
            elif kind == "cross_entropy":
                term = functional.binary_cross_entropy_with_logits(drawn, stamps)
            elif kind == "contrastive":
                term = pair_loss(flat(self.networks["head"](z, {})), options["temperature"])
            else:
                started = step >= options.get("start", 0)
                term = started * (1 - silhouette(codes.view(len(stamps), -1)))
            loss = loss + weight * term
        return loss, codes, inputs

    def learn(self, codes: Tensor, inputs: list[Tensor], revival_rows: Tensor) -> None:
        """After the backward pass, moves the codebooks that Adam does not."""
        for number, stage in enumerate(self.stages()):
            stage.learn(inputs[number], codes[:, number], revival_rows)
