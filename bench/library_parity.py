"""Checks our quantisers against vector-quantize-pytorch, on the latents of our own steps."""

from pathlib import Path
from typing import Any

import h5py
import torch
from torch import Tensor, nn
from torch_layers import Options
from torch_parity import arrays
from torch_recipe import Model, Recipe
from vector_quantize_pytorch import FSQ, LFQ, ResidualVQ, VectorQuantize

TOLERANCE = 1e-3


def theirs(options: Options, dim: int, vectors: list[Tensor], counts: list[Tensor]) -> nn.Module:
    """The library's quantiser, with our codebooks and running counts."""
    if options["type"] == "fsq":
        return FSQ(options["levels"])
    if options["type"] == "sign":
        return LFQ(
            codebook_size=2**dim,
            entropy_loss_weight=0,
            commitment_loss_weight=options["commitment"],
        )
    common: dict[str, Any] = {
        "dim": dim,
        "codebook_size": len(vectors[0]),
        "commitment_weight": options["commitment"],
        "decay": options["ema_decay"],
        "eps": 1e-12,
        "rotation_trick": options.get("gradient") == "rotation",
    }
    if options["type"] == "residual":
        module = ResidualVQ(num_quantizers=len(vectors), **common)
        stages = list(module.layers)
    else:
        module = VectorQuantize(use_cosine_sim=options.get("distance") == "cosine", **common)
        stages = [module]
    for stage, own, count in zip(stages, vectors, counts, strict=True):
        book = stage._codebook
        book.embed[0] = nn.functional.normalize(own, dim=-1) if book.use_cosine_sim else own
        book.cluster_size[0] = count
        book.embed_avg[0] = own * count[:, None]
    return module


def gap(ours: Tensor, expected: Tensor) -> float:
    return float((ours - expected).norm() / expected.norm())


def gaps_at(options: Options, names: list[str], now: h5py.Group, then: h5py.Group) -> list[float]:
    """The share of codes that differ, and the gaps in the output, gradient and moved vectors."""
    batch, before, after = arrays(now), arrays(now["weights"]), arrays(then["weights"])
    counts = [batch.get(f"counts{i}", torch.ones(len(before[x]))) for i, x in enumerate(names)]
    module = theirs(options, batch["latents"].shape[-1], [before[name] for name in names], counts)
    # The library's FSQ has no batch normalisation of its own.
    source = "compared" if options["type"] == "fsq" else "latents"
    z = batch[source].flatten(1, 2).requires_grad_()
    output, codes, *losses = module(z)
    if options["type"] == "sign":  # The library's first number is the highest bit.
        codes = sum((codes >> bit & 1) << z.shape[2] - 1 - bit for bit in range(z.shape[2]))
    passed = (output * batch["quantised_gradient"].flatten(1, 2)).sum()
    (passed + sum(loss.sum() for loss in losses)).backward()
    ours = batch["codes"].view(*z.shape[:2], -1)
    same = (ours == codes.view(ours.shape)).all(-1)
    moved = [0.0]
    books = [x for x in module.modules() if hasattr(x, "embed_avg")]
    for stage, (name, book) in enumerate(zip(names, books, strict=True)):
        if options["ema"] and same.all():
            used = ours[..., stage].unique()
            unit = nn.functional.normalize(after[name], dim=-1)
            moved.append(
                gap((unit if book.use_cosine_sim else after[name])[used], book.embed[0, used])
            )
    assert z.grad is not None
    return [
        1 - float(same.float().mean()),
        gap(batch["quantised"].flatten(1, 2)[same], output.detach()[same]),
        gap(batch[f"{source}_gradient"].flatten(1, 2)[same], z.grad[same]),
        max(moved),
    ]


def matches(recipe: Recipe, trace_file: Path) -> bool:
    """Where two vectors are all but equally near, the library's product may choose the other."""
    with h5py.File(trace_file) as trace:
        weights = arrays(trace["0/weights"])
        quantiser = Model(recipe, weights, 1).quantiser
        if quantiser is None:
            return True
        names = sorted(name for name in weights if "." not in name)
        steps = [trace[str(step)] for step in range(len(trace["loss"]))]
        found = [
            gaps_at(quantiser.options, names, *steps[i : i + 2]) for i in range(len(steps) - 1)
        ]
    codes, *others = torch.tensor(found).amax(0).tolist()
    good = codes <= 0.01 and all(x <= TOLERANCE for x in others)
    print(
        f"at worst {codes:.1e} of the codes differ; relative gaps in the output, the gradient and "
        f"the moved vectors: {', '.join(f'{x:.1e}' for x in others)}: "
        + ("we match" if good else "WE DO NOT MATCH")
        + " vector-quantize-pytorch"
    )
    return good
