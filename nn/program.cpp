#include "nn/program.hpp"

#include <utility>

namespace vqmorph {
namespace {

bool wants_patches(const ConvShape& shape) {
  return shape.channels == 1 && !shape.is_matrix_product();
}

/// The same weights, read as a 1x1 convolution whose channels are a patch's entries.
ConvShape over_patches(const ConvShape& shape) {
  return {shape.batch, shape.coarse_size(), shape.kernel * shape.kernel, shape.filters, 1, 1};
}

Operation plan_over_patches(Arena& arena, const Convolve& op) {
  Backend& backend = arena.backend();
  const ConvShape product = over_patches(op.shape);
  const Tensor patches = arena.tensor(product.fine_count(), op.input.type);
  if (!op.transposed) {
    return chain({backend.plan(Unfold{op.shape, op.input, patches}),
                  backend.plan(Convolve{product, false, patches, op.weights, op.output, op.epilogue,
                                        op.frozen})});
  }
  std::vector steps{
      backend.plan(Convolve{product, true, op.input, op.weights, patches, {}, op.frozen}),
      backend.plan(Fold{op.shape, patches, op.output})};
  if (!op.epilogue.empty()) {
    steps.push_back(backend.plan(Pointwise{op.output, op.output, op.epilogue}));
  }
  return chain(std::move(steps));
}

Operation plan_over_patches(Arena& arena, const WeightGradient& op) {
  const ConvShape product = over_patches(op.shape);
  const Tensor patches = arena.tensor(product.fine_count(), op.fine.type);
  return chain({arena.backend().plan(Unfold{op.shape, op.fine, patches}),
                arena.backend().plan(WeightGradient{product, patches, op.coarse, op.gradient})});
}

}  // namespace

Operation plan_layer_operation(Arena& arena, const OperationSpec& spec) {
  if (const auto* op = std::get_if<Convolve>(&spec); op != nullptr && wants_patches(op->shape)) {
    return plan_over_patches(arena, *op);
  }
  if (const auto* op = std::get_if<WeightGradient>(&spec);
      op != nullptr && wants_patches(op->shape)) {
    return plan_over_patches(arena, *op);
  }
  return arena.backend().plan(spec);
}

void Program::add(const std::string& name, const OperationSpec& spec) {
  entries_.push_back({name, arena_->backend().label(name, plan_layer_operation(*arena_, spec))});
}

void Program::append(const Program& other) {
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

void Program::operator()() const {
  for (const Entry& entry : entries_) {
    entry.operation();
  }
}

}  // namespace vqmorph
