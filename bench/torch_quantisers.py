"""Each kind of quantiser that a recipe can name, in PyTorch."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_layers import Layer, Options

TIE = 1e-2  # Of a latent's usual length.


def rotated(z: Tensor, e: Tensor) -> Tensor:
    """The vectors, as fixed rotations and scalings of their latents."""
    with torch.no_grad():
        u, q = (functional.normalize(x, dim=-1, eps=1e-6) for x in (z, e))
        w = functional.normalize(u + q, dim=-1, eps=1e-6)
        scale = e.norm(dim=-1, keepdim=True) / z.norm(dim=-1, keepdim=True).clamp(min=1e-6)
    return scale * (z - 2 * (z * w).sum(-1, True) * w + 2 * (z * u).sum(-1, True) * q)


class Stage(nn.Module):
    """One codebook. `learn` moves it as a step does, apart from Adam."""

    def __init__(self, options: Options, vectors: Tensor) -> None:
        super().__init__()
        self.options = options
        self.vectors = nn.Parameter(vectors.clone(), not options["ema"])
        self.counts = nn.Buffer(torch.zeros(len(vectors)))

    def forward(self, z: Tensor, ours: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """Of vectors that are all but equally near, it takes those in `ours`, if that is given."""
        cosine = self.options.get("distance") == "cosine"
        searched = self.vectors.detach()
        searched = functional.normalize(searched, dim=-1) if cosine else searched
        if ours is not None:
            distances = (z.detach()[:, None] - searched).norm(dim=-1)
            least, codes = distances.min(-1)
            margin = TIE * z.detach().norm(dim=-1).mean()
            tied = distances.gather(1, ours[:, None])[:, 0] <= least + margin
            codes = torch.where(tied, ours, codes)
        else:
            codes = (searched.square().sum(1) - 2 * z.detach() @ searched.T).argmin(-1)
        e = searched[codes]
        loss = self.options["commitment"] * functional.mse_loss(z, e)
        if not self.options["ema"]:
            pull = functional.mse_loss(functional.embedding(codes, self.vectors), z.detach())
            loss = loss + pull + (functional.mse_loss(z, e) - pull).detach()
        turned = self.options.get("gradient") == "rotation"
        return rotated(z, e) if turned else z + (e - z).detach(), codes, loss

    @torch.no_grad()  # type: ignore[misc]
    def learn(self, z: Tensor, codes: Tensor, revival_rows: Tensor) -> None:
        if not self.options["ema"] and not self.options["revive"]:
            return
        chosen = functional.one_hot(codes, len(self.vectors)).float()
        counts = chosen.sum(0)
        if self.options["ema"]:
            share = 1 - self.options["ema_decay"]
            self.counts.lerp_(counts, share)
            gaps = chosen.T @ z - counts[:, None] * self.vectors
            self.vectors += share * gaps / self.counts.clamp(min=1e-30)[:, None]
        if self.options["revive"]:
            self.vectors.copy_(torch.where(counts[:, None] > 0, self.vectors, z[revival_rows]))


class Quantiser(nn.Module):
    """It works on rows of latents, in fp32."""

    def __init__(self, options: Options, arrays: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.options = options
        names = sorted(name for name in arrays if "." not in name)
        self.stages = nn.ModuleList(Stage(options, arrays[name]) for name in names)
        own = {x.removeprefix("quantiser."): y for x, y in arrays.items() if "quantiser." in x}
        self.norm = Layer({"type": "batch_norm" if own else "none"}, own, True)
        self.levels = nn.Buffer(torch.tensor(options.get("levels", [])))

    def forward(
        self, z: Tensor, ours: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, list[Tensor]]:
        """The output, the codes (rows x stages), the loss, and what each stage was given."""
        if self.options["type"] == "fsq":
            return *self.scalars(self.norm([z], 1)[0], ours), z.new_zeros(()), []
        if self.options["type"] == "sign":
            e = torch.where(z > 0, 1.0, -1.0)
            bits = ((z > 0) << torch.arange(z.shape[1], device=z.device)).sum(-1, True)
            return (
                z + (e - z).detach(),
                bits,
                self.options["commitment"] * functional.mse_loss(z, e),
                [],
            )
        if self.options.get("distance") == "cosine":
            z = functional.normalize(z, dim=-1)
        output, loss, codes, given = torch.zeros_like(z), z.new_zeros(()), [], []
        for number, stage in enumerate(self.stages):
            hint = None if ours is None else ours.view(len(z), -1)[:, number]
            quantised, own_codes, own_loss = stage(z, hint)
            codes.append(own_codes)
            given.append(z.detach())
            output, loss, z = output + quantised, loss + own_loss, z - quantised.detach()
        return output, torch.stack(codes, -1), loss, given

    def scalars(self, z: Tensor, ours: Tensor | None) -> tuple[Tensor, Tensor]:
        reach, offset = 1.001 * (self.levels - 1) / 2, (1 - self.levels % 2) / 2
        bounded = (z + (offset / reach).atanh()).tanh() * reach - offset
        zero, places = self.levels // 2, self.levels.cumprod(0) // self.levels
        nearest = bounded.detach().round()
        if ours is not None:
            hint = ours[:, None] // places % self.levels - zero
            nearest = torch.where((hint - bounded).abs() <= 0.5 + TIE, hint, nearest)
        codes = ((nearest + zero) * places).sum(-1, True).long()
        return (bounded + (nearest - bounded).detach()) / zero, codes
