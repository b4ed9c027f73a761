#include "nn/parameters.hpp"

#include <algorithm>

namespace vqmorph {

Index count_parameters(const Weights& weights) {
  Index count = 0;
  for (const NamedArray& array : weights) {
    count += std::ssize(array.values);
  }
  return count;
}

Parameters::Parameters(Arena& arena, const Weights& weights, Dtype type) : arena_(&arena) {
  // The gaps keep each array aligned. Their gradients stay zero, so Adam leaves them alone.
  constexpr Index kAlignment = 64;
  Index total = 0;
  for (const NamedArray& array : weights) {
    shapes_.push_back({array.name, array.shape, {}});
    places_[array.name] = {total, std::ssize(array.values)};
    total += round_up(std::ssize(array.values), kAlignment);
  }
  master_ = arena.zeros<float>(total);
  gradients_ = arena.zeros<float>(total);
  rounded_ = type == Dtype::kF32 ? as_tensor(master_) : arena.tensor(total, type);
  set_weights(weights);
}

View<float> Parameters::master(const std::string& name) const {
  const auto [offset, size] = places_.at(name);
  return master_.slice(offset, size);
}

Tensor Parameters::rounded(const std::string& name) const {
  const auto [offset, size] = places_.at(name);
  return rounded_.slice(offset, size);
}

View<float> Parameters::gradient(const std::string& name) const {
  const auto [offset, size] = places_.at(name);
  return gradients_.slice(offset, size);
}

void Parameters::set_weights(const Weights& weights) {
  flatten(weights, master_);
  if (rounded_.type != Dtype::kF32) {
    arena_->backend().run(Pointwise{as_tensor(master_), rounded_});
  }
}

void Parameters::set_gradients(const Weights& gradients) { flatten(gradients, gradients_); }

Adam Parameters::make_adam(float learning_rate, View<TrainState> state) {
  return {.weights = master_,
          .gradients = gradients_,
          .mean = arena_->zeros<float>(master_.size),
          .variance = arena_->zeros<float>(master_.size),
          .rounded = rounded_.type == Dtype::kF32 ? Tensor{} : rounded_,
          .learning_rate = learning_rate,
          .skip_overflow = rounded_.type == Dtype::kF16,
          .state = state};
}

void Parameters::flatten(const Weights& weights, View<float> flat) {
  std::vector<float> host(flat.size);
  for (const NamedArray& array : weights) {
    std::ranges::copy(array.values, host.begin() + places_.at(array.name).offset);
  }
  arena_->backend().upload(flat, host);
}

Weights Parameters::unflatten(View<float> flat) const {
  const std::vector<float> host = arena_->backend().download(flat);
  Weights result = shapes_;
  for (NamedArray& array : result) {
    const auto [offset, size] = places_.at(array.name);
    array.values.assign(host.begin() + offset, host.begin() + offset + size);
  }
  return result;
}

}  // namespace vqmorph
