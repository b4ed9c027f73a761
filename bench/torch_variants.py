"""The ways of running the peer that are timed. Each gives a function that does the work once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch_recipe import Model, Recipe

Work = Callable[[], object]


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    weights: Mapping[str, Tensor]
    narrow: bool = False
    channels_last: bool = False
    compiled: bool = False
    graph: bool = False

    def name(self, device: torch.device) -> str:
        narrow = "bf16" if narrow_type(device) == torch.bfloat16 else "fp16"
        parts = {
            narrow if self.narrow else "fp32": True,
            "channels-last": self.channels_last,
            "compiled": self.compiled,
            "CUDA graph": self.graph,
        }
        return ", ".join(part for part, present in parts.items() if present)

    def model(self, stamps: Tensor, device: torch.device) -> Model:
        layout = torch.channels_last if self.channels_last else torch.contiguous_format
        model = Model(self.recipe, self.weights, stamps.var().item())
        placed: Model = model.to(device, memory_format=layout)
        return placed

    def autocast(self, device: torch.device) -> torch.autocast:
        return torch.autocast(
            device.type, narrow_type(device), self.narrow, cache_enabled=not self.graph
        )


def narrow_type(device: torch.device) -> torch.dtype:
    """Turing has no bf16. Its fp16 runs here with no loss scaling, which favours the peer."""
    turing = device.type == "cuda" and torch.cuda.get_device_capability()[0] < 8
    return torch.float16 if turing else torch.bfloat16


def variants(recipe: Recipe, weights: Mapping[str, Tensor], device: torch.device) -> list[Variant]:
    make = partial(Variant, recipe, weights)
    found = [make(narrow, last) for narrow in (False, True) for last in (False, True)]
    if device.type == "cuda":
        found += [make(True, True, compiled, graph=True) for compiled in (False, True)]
        return [*found, make(True, True, compiled=True)]
    found += [make(narrow, True, compiled=True) for narrow in (False, True)]
    # Without bf16 in oneDNN, PyTorch falls back to loops that take many seconds a step.
    has_bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return [variant for variant in found if has_bf16 or not variant.narrow]


def as_graph(work: Work) -> Work:
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    # The graph does not own the tensors that it uses; `work` does.
    return lambda: (graph.replay(), work)


def training_step(variant: Variant, stamps: Tensor, device: torch.device) -> Work:
    """Draws a batch from stamps that are on the device, then forward, backward and Adam.

    It leaves out the schedule and the choice of rows to revive codes on, which favours the peer.
    """
    model = variant.model(stamps, device)
    loss_of = torch.compile(model) if variant.compiled else model
    adam = model.adam(fused=True, capturable=variant.graph)
    resident = stamps.to(device)
    revival_rows = torch.arange(variant.recipe["network"].get("codebook", 0), device=device)

    def step() -> None:
        adam.zero_grad()
        rows = torch.randint(len(resident), (model.schedule["batch"],), device=device)
        with variant.autocast(device):
            loss, codes, inputs = loss_of(resident[rows.repeat_interleave(model.copies)], {})
        loss.backward()
        model.learn(codes, inputs, revival_rows)
        adam.step()

    return as_graph(step) if variant.graph else step


def encoding(variant: Variant, stamps: Tensor, device: torch.device, batch: int) -> Work:
    """From stamps in host memory to codes in host memory."""
    model = variant.model(stamps, device).eval()
    # Freezing lets the compiler pack the weights once and fuse the ReLUs into the convolutions.
    encode = (
        torch.compile(model.encode, dynamic=False, options={"freezing": True})
        if variant.compiled
        else model.encode
    )

    def encode_all() -> list[Tensor]:
        with torch.no_grad(), variant.autocast(device):
            return [encode(part.to(device)).cpu() for part in stamps.split(batch)]

    return encode_all
