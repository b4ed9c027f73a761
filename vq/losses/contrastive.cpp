// NT-Xent (Chen et al. 2020): the head's outputs for two views of a galaxy must pick each other
// out.
#include "vq/losses/list.hpp"

namespace vqmorph {

Term contrastive_loss(const Loss& loss) {
  Tape& tape = loss.tape;
  Value* head = loss.objective.head;
  if (head == nullptr) {
    fail<InvalidOption>("it compares the outputs of a head, and the recipe has none");
  }
  const NtXent op{head->tensor,
                  static_cast<float>(loss.options.real("temperature", 1e-6, 1e6)),
                  static_cast<float>(loss.weight),
                  tape.state,
                  tape.zeros<float>(head->batch()),
                  tape.tensor(head->tensor.size)};
  tape.forward("pairs/forward", op);
  tape.on_the_way_back(
      [&tape, head, op] { tape.give(*head, "pairs/input_gradient", op.gradient); });
  return {{op.losses, op.losses.size}};
}

}  // namespace vqmorph
