// The losses that compare an output with its target, number by number.
#include <cmath>

#include "vq/losses/list.hpp"

namespace vqmorph {
namespace {

/// The mean over the pixels, in this unit.
Term compare_pixels(const Loss& loss, PixelLoss::Kind kind, double unit) {
  Tape& tape = loss.tape;
  Objective& objective = loss.objective;
  Value& output = *objective.output;
  const bool logits = kind == PixelLoss::Kind::kCrossEntropy;
  if (objective.errors && objective.logits != logits) {
    fail<InvalidOption>(
        "cross_entropy takes the output for logits, and the other losses of pixels do not");
  }
  const Index count = output.tensor.size;
  const PixelLoss op{kind,
                     output.tensor,
                     objective.target,
                     static_cast<float>(loss.weight / (unit * static_cast<double>(count))),
                     tape.state,
                     tape.zeros<float>(output.batch()),
                     tape.zeros<float>(output.batch()),
                     tape.tensor(count)};
  tape.forward("loss/forward", op);
  tape.on_the_way_back([&, op] { tape.give(output, "loss/input_gradient", op.gradient); });
  objective.errors = op.errors;
  objective.logits = logits;
  return {{op.losses, count}, 1 / unit};
}

}  // namespace

Term squared_error_loss(const Loss& loss) {
  return compare_pixels(loss, PixelLoss::Kind::kSquared, loss.objective.variance);
}

Term absolute_error_loss(const Loss& loss) {
  return compare_pixels(loss, PixelLoss::Kind::kAbsolute, std::sqrt(loss.objective.variance));
}

Term cross_entropy_loss(const Loss& loss) {
  return compare_pixels(loss, PixelLoss::Kind::kCrossEntropy, 1);
}

}  // namespace vqmorph
