"""Checks that our fp32 training follows PyTorch's, from the same weights and batches."""

import math
from pathlib import Path

import h5py
import torch
from torch import Tensor
from torch_recipe import Model, Recipe

# Rounding opens or shuts a few ReLUs, and Adam magnifies that.
LOSS_TOLERANCE, MEDIAN_TOLERANCE, WORST_TOLERANCE, DRIFT_TOLERANCE = 1e-5, 1e-4, 2e-2, 1e-3
NUDGE = 1e-6


def arrays(group: h5py.Group) -> dict[str, Tensor]:
    found = {name: data for name, data in group.items() if isinstance(data, h5py.Dataset)}
    return {name: torch.from_numpy(data[:]) for name, data in found.items()}


def take_step(model: Model, batch: dict[str, Tensor], step: int) -> float:
    """All but Adam."""
    given = {x: batch[x].permute(0, 3, 1, 2) for x in ("stamps", "views", "numbers") if x in batch}
    given |= {"codes": batch["codes"]} if "codes" in batch else {}
    model.zero_grad()
    loss, codes, inputs = model(given.pop("stamps"), given, step)
    loss.backward()
    model.learn(codes, inputs, batch.get("revival_rows", codes))
    return float(loss.detach())


def own_losses(recipe: Recipe, trace: h5py.File, nudge: float) -> Tensor:
    """PyTorch takes its own Adam steps from our first weights, each changed by about `nudge`."""
    torch.manual_seed(0)
    start = {
        x: y * (1 + nudge * torch.randn_like(y)) for x, y in arrays(trace["0/weights"]).items()
    }
    model = Model(recipe, start, float(trace["variance"][0]))
    adam, steps, losses = model.adam(), len(trace["loss"]), []
    for step in range(steps):
        losses.append(take_step(model, arrays(trace[str(step)]), step))
        if recipe["training"]["cosine"]:
            share = min(50 * (step + 1) / steps, (1 + math.cos(math.pi * step / steps)) / 2)
            adam.param_groups[0]["lr"] = share * recipe["training"]["learning_rate"]
        adam.step()
    return torch.tensor(losses)


def follows(recipe: Recipe, trace_file: Path) -> bool:
    """Training magnifies rounding, so we may stray from PyTorch's run a few times as far as a nudge
    to its own weights makes it stray. Losses and gradients are also compared at each step's own
    weights, where nothing builds up.
    """
    with h5py.File(trace_file) as trace:
        variance, our_losses = float(trace["variance"][0]), torch.tensor(trace["loss"][:])
        free = own_losses(recipe, trace, 0)
        drift = float((our_losses / free - 1).abs().max())
        own_drift = float((own_losses(recipe, trace, NUDGE) / free - 1).abs().max())
        loss_errors, gradient_errors = [], []
        for step, our_loss in enumerate(our_losses.tolist()):
            batch = arrays(trace[str(step)])
            held = Model(recipe, arrays(trace[f"{step}/weights"]), variance)
            loss_errors.append(abs(our_loss / take_step(held, batch, step) - 1))
            ours = arrays(trace[f"{step}/gradients"])
            found = [(x, y.grad, z) for x, y, z in held.ours() if y.grad is not None]
            # The gradient of a bias before a normalisation is nothing but rounding.
            least = 1e-4 * max(float(gradient.norm()) for _, gradient, _ in found)
            for name, gradient, layer in found:
                gap = (layer.from_ours(ours[name]) if layer else ours[name]) - gradient
                gradient_errors.append((gap.norm() / gradient.norm().clamp(min=least)).item())
    # A tensor's maximum keeps a NaN, which then fails the comparison.
    loss_error = torch.tensor(loss_errors).max().item()
    median, worst = (f(torch.tensor(gradient_errors)).item() for f in (torch.median, torch.max))
    good = loss_error <= LOSS_TOLERANCE and median <= MEDIAN_TOLERANCE and worst <= WORST_TOLERANCE
    good = good and drift <= max(DRIFT_TOLERANCE, 3 * own_drift)
    print(
        f"relative gaps over {len(loss_errors)} fp32 steps: in the run's losses at most "
        f"{drift:.1e} (PyTorch's from itself, nudged: {own_drift:.1e}); "
        f"at the same weights, losses at most {loss_error:.1e}, "
        f"arrays' gradients median {median:.1e}, at most {worst:.1e}: "
        + ("we follow PyTorch" if good else "WE DO NOT FOLLOW PYTORCH")
    )
    return bool(good)
