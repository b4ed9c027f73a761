"""The ways of running the peer that are timed. Each gives a function that does the work once."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch_contrast import Contrastive
from torch_model import VqVae
from torch_types import Taught

Work = Callable[[], object]
Model = VqVae | Contrastive | Taught
RECIPES: dict[str, type[Model]] = {"types": Taught, "paper": VqVae, "contrast": Contrastive}


@dataclass(frozen=True)
class Variant:
    recipe: str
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
        model: Model = RECIPES[self.recipe](stamps.var().item()).to(device, memory_format=layout)
        return model

    def autocast(self, device: torch.device) -> torch.autocast:
        return torch.autocast(
            device.type, narrow_type(device), self.narrow, cache_enabled=not self.graph
        )


def narrow_type(device: torch.device) -> torch.dtype:
    """Turing has no bf16. Its fp16 runs here with no loss scaling, which favours the peer."""
    turing = device.type == "cuda" and torch.cuda.get_device_capability()[0] < 8
    return torch.float16 if turing else torch.bfloat16


def variants(recipe: str, device: torch.device) -> list[Variant]:
    found = [Variant(recipe, narrow, last) for narrow in (False, True) for last in (False, True)]
    if device.type == "cuda":
        found += [Variant(recipe, True, True, compiled, graph=True) for compiled in (False, True)]
        return [*found, Variant(recipe, True, True, compiled=True)]
    found += [Variant(recipe, narrow, True, compiled=True) for narrow in (False, True)]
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
    """Draws a batch from stamps that are on the device, then forward, backward and Adam."""
    model = variant.model(stamps, device)
    loss_of = torch.compile(model) if variant.compiled else model
    learning = [array for array in model.parameters() if array.requires_grad]
    adam = torch.optim.Adam(learning, model.LEARNING_RATE, fused=True, capturable=variant.graph)
    resident = stamps.to(device)

    def step() -> None:
        adam.zero_grad()
        with variant.autocast(device):
            loss = loss_of(resident[torch.randint(len(resident), (model.BATCH,), device=device)])
        loss.backward()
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
