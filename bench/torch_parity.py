"""Checks that our fp32 training follows PyTorch's, from the same weights and batches."""

from pathlib import Path

import h5py
import torch
from torch import Tensor
from torch_model import VqVae, from_ours

# The first biases are 0, so over blank sky a ReLU's input is 0 or a rounding error either side of
# it, and its gate is open or shut by chance. That moves a bias's gradient by up to a percent.
LOSS_TOLERANCE, MEDIAN_TOLERANCE, WORST_TOLERANCE = 1e-3, 1e-4, 2e-2


def arrays(group: h5py.Group) -> dict[str, Tensor]:
    return {name: torch.from_numpy(data[:]) for name, data in group.items()}


def follows(trace_file: Path) -> bool:
    """For the losses PyTorch takes its own Adam steps from our first weights, on the CPU.

    Adam magnifies rounding where a gradient is near zero, so the gradients are compared at each
    step's own weights, which a second model is given.
    """
    with h5py.File(trace_file) as trace:
        free, held = (VqVae(float(trace["variance"][0])) for _ in range(2))
        free.load(arrays(trace["0/weights"]))
        adam = torch.optim.Adam(free.parameters(), VqVae.LEARNING_RATE)
        loss_errors, gradient_errors = [], []
        for step, our_loss in enumerate(trace["loss"]):
            images = torch.from_numpy(trace[f"{step}/images"][:])[:, None]
            adam.zero_grad()
            loss = free(images)
            loss.backward()
            adam.step()
            loss_errors.append(abs(our_loss / loss.item() - 1))

            held.load(arrays(trace[f"{step}/weights"]))
            held.zero_grad()
            held(images).backward()
            ours = arrays(trace[f"{step}/gradients"])
            for name, parameter in held.named_parameters():
                gap = (from_ours(ours[name]) - parameter.grad).norm()
                gradient_errors.append((gap / parameter.grad.norm().clamp(min=1e-30)).item())
    # A tensor's maximum keeps a NaN, which then fails the comparison.
    loss_error = torch.tensor(loss_errors).max().item()
    median, worst = (f(torch.tensor(gradient_errors)).item() for f in (torch.median, torch.max))
    good = loss_error <= LOSS_TOLERANCE and median <= MEDIAN_TOLERANCE and worst <= WORST_TOLERANCE
    print(
        f"relative gaps over {len(loss_errors)} fp32 steps: losses at most {loss_error:.1e}; "
        f"arrays' gradients median {median:.1e}, at most {worst:.1e}: "
        + ("we follow PyTorch" if good else "WE DO NOT FOLLOW PYTORCH")
    )
    return bool(good)
