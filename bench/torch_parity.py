"""Checks that our fp32 training follows PyTorch's, from the same weights and batches."""

from pathlib import Path

import h5py
import torch
from torch import Tensor
from torch_model import LEARNING_RATE, VqVae, from_ours

# One latent that falls on the other side of a tie moves a gradient by up to about a percent.
LOSS_TOLERANCE, GRADIENT_TOLERANCE = 1e-3, 2e-2


def arrays(group: h5py.Group) -> dict[str, Tensor]:
    return {name: torch.from_numpy(data[:]) for name, data in group.items()}


def follows(trace_file: Path) -> bool:
    """PyTorch starts from our first weights and takes its own Adam steps, on the CPU."""
    with h5py.File(trace_file) as trace:
        model = VqVae(float(trace["variance"][0]))
        model.load(arrays(trace["0/weights"]))
        adam = torch.optim.Adam(model.parameters(), LEARNING_RATE)
        loss_errors, gradient_errors = [], []
        for step, our_loss in enumerate(trace["loss"]):
            adam.zero_grad()
            loss = model(torch.from_numpy(trace[f"{step}/images"][:])[:, None])
            loss.backward()
            adam.step()
            loss_errors.append(abs(our_loss / loss.item() - 1))
            ours = arrays(trace[f"{step}/gradients"])
            for name, parameter in model.named_parameters():
                gap = (from_ours(ours[name]) - parameter.grad).norm()
                gradient_errors.append((gap / parameter.grad.norm().clamp(min=1e-30)).item())
    # A tensor's maximum keeps a NaN, which then fails the comparison.
    worst_loss, worst_gradient = (
        torch.tensor(errors).max().item() for errors in (loss_errors, gradient_errors)
    )
    good = bool(worst_loss <= LOSS_TOLERANCE and worst_gradient <= GRADIENT_TOLERANCE)
    print(
        f"over {len(loss_errors)} fp32 steps the largest relative difference is {worst_loss:.1e} "
        f"for a loss and {worst_gradient:.1e} for an array's gradient: "
        + ("we follow PyTorch" if good else "WE DO NOT FOLLOW PYTORCH")
    )
    return good
