#include "nn/tape.hpp"

#include <algorithm>
#include <numeric>

namespace vqmorph {
namespace {

/// Past these, a network is surely a mistake. Kernels number their items with 32 bits.
constexpr Index kMaxWeights = Index{1} << 28;
constexpr Index kMaxActivations = (Index{1} << 31) - 1;

/// What a dry tape's tensors point to, so that they are not taken for empty ones.
float* nowhere() {
  static float unused = 0;
  return &unused;
}

Epilogue* epilogue_of(OperationSpec& spec) {
  return std::visit(
      [](auto& op) -> Epilogue* {
        if constexpr (requires { op.epilogue; }) {
          return &op.epilogue;
        }
        return nullptr;
      },
      spec);
}

/// Moves into the operation as much of a gradient's gate and sum as it can do itself.
void fuse(OperationSpec& spec, Epilogue& rest) {
  if (Epilogue* own = epilogue_of(spec)) {
    *own = std::exchange(rest, {});
  } else if (auto* pool = std::get_if<RingPool>(&spec)) {
    pool->gate = std::exchange(rest.gate, {});
  } else if (auto* through = std::get_if<StraightThrough>(&spec);
             through != nullptr && !rest.gate) {
    through->add = std::exchange(rest.add, {});
  }
}

}  // namespace

Index Declaration::count() const {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, [](Index product, Index length) {
    return std::min(product * length, kMaxWeights + 1);
  });
}

void* Tape::allocate(Index size) {
  bytes += static_cast<double>(size);
  return arena_ != nullptr ? static_cast<void*>(arena_->zeros<std::byte>(size).data) : nowhere();
}

Tensor Tape::tensor(Index count) {
  if (count > kMaxActivations) {
    fail<InvalidOption>("a batch of its maps is {} numbers, over the limit of {}", count,
                        kMaxActivations);
  }
  const Dtype type = parameters_ != nullptr ? parameters_->type() : Dtype::kF32;
  return {allocate(count * size_of(type)), count, type};
}

View<const float> Tape::constants(Index count, const std::function<std::vector<float>()>& make) {
  const View<float> room = zeros<float>(count);
  if (arena_ != nullptr) {
    arena_->backend().upload(room, make());
  }
  return room;
}

Parameter Tape::parameter(Declaration declaration) {
  const Declaration& own = declared.emplace_back(std::move(declaration));
  if (parameters_ != nullptr) {
    return {parameters_->master(own.name), parameters_->rounded(own.name),
            parameters_->gradient(own.name)};
  }
  if (std::transform_reduce(declared.begin(), declared.end(), Index{0}, std::plus(),
                            std::mem_fn(&Declaration::count)) > kMaxWeights) {
    fail<InvalidOption>("it takes the model over the limit of {} weights", kMaxWeights);
  }
  // With Adam's two moments.
  zeros<float>(3 * own.count());
  const View<float> master = zeros<float>(own.count());
  return {master, as_tensor(master), master};
}

Value& Tape::keep(Value value) {
  value.ready = std::ssize(forward_);
  return values_.emplace_back(std::move(value));
}

Value& Tape::result(MapShape shape, const Value& like) {
  return keep({shape, tensor(like.batch() * shape.count()), like.views, like.learns});
}

Value& Tape::rounded(Value& value) {
  if (!value.raw) {
    return value;
  }
  Value*& copy = rounded_[&value];
  if (copy == nullptr) {
    // Even in fp32, so that a GPU's self-test finds the same operations on both sides.
    copy = &result(value.shape, value);
    forward("batch/round", Pointwise{value.tensor, copy->tensor}, copy);
    copy->epilogue = nullptr;
  }
  return *copy;
}

void Tape::forward(const std::string& name, const OperationSpec& spec, Value* makes) {
  OperationSpec& kept = forward_.emplace_back(name, spec).second;
  if (makes != nullptr) {
    makes->epilogue = epilogue_of(kept);
    makes->ready = std::ssize(forward_);
  }
}

void Tape::on_gradient(const Value& output, std::function<void(Tensor)> go_back) {
  on_the_way_back([&output, go_back = std::move(go_back)] {
    if (output.gradient) {
      go_back(output.gradient);
    }
  });
}

Value& Tape::holder_of(Value& value) {
  Value* holder = &value;
  while (holder->before_relu != nullptr) {
    holder = holder->before_relu;
  }
  return *holder;
}

void Tape::give(Value& to, const std::string& name,
                const std::function<OperationSpec(Tensor)>& make, bool gated) {
  if (!to.learns) {
    return;
  }
  // Each sum has a tensor of its own, since deferred operations may still read the one before.
  Value& holder = holder_of(to);
  const Tensor sum = tensor(to.tensor.size);
  OperationSpec spec = make(sum);
  Epilogue rest{.gate = to.rectified && !gated ? to.tensor : Tensor(), .add = holder.gradient};
  fuse(spec, rest);
  backward(name, spec);
  if (!rest.empty()) {
    backward(name, Pointwise{sum, sum, rest});
  }
  holder.gradient = sum;
}

void Tape::give(Value& to, const std::string& name, Tensor gradient) {
  if (to.learns && !to.rectified && !to.gradient) {
    to.gradient = gradient;
  } else {
    give(to, name, [=](Tensor sum) { return Pointwise{gradient, sum}; });
  }
}

void Tape::backward(const std::string& name, const OperationSpec& spec) {
  if (backward_ != nullptr) {
    backward_->add(name, spec);
  }
}

void Tape::defer(const std::string& name, const OperationSpec& spec) {
  if (backward_ != nullptr) {
    backward_->defer(name, spec);
  }
}

void Tape::plan_forward(Program& program) const {
  for (const auto& [name, spec] : forward_) {
    program.add(name, spec);
  }
}

void Tape::plan_backward(Program* program) {
  backward_ = program;
  for (std::size_t left = way_back_.size(); left > 0; --left) {
    way_back_[left - 1]();
  }
  if (program != nullptr) {
    program->join("sums/weight_gradient");
  }
}

}  // namespace vqmorph
