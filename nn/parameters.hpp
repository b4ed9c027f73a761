#pragma once

#include <map>
#include <string>

#include "base/named_array.hpp"
#include "kernels/arena.hpp"

namespace vqmorph {

Index count_parameters(const Weights& weights);

/// A model's parameters on a back end, in flat arrays so that one launch can update them all.
class Parameters {
 public:
  Parameters(Arena& arena, const Weights& weights, Dtype type);

  /// The activations'.
  [[nodiscard]] Dtype type() const { return rounded_.type; }

  /// The fp32 numbers that training updates.
  [[nodiscard]] View<float> master(const std::string& name) const;
  /// The same, rounded to the activations' type.
  [[nodiscard]] Tensor rounded(const std::string& name) const;
  [[nodiscard]] View<float> gradient(const std::string& name) const;

  /// Each takes or gives arrays in the order and shapes of those given at construction.
  void set_weights(const Weights& weights);
  void set_gradients(const Weights& gradients);
  [[nodiscard]] Weights weights() const { return unflatten(master_); }
  [[nodiscard]] Weights gradients() const { return unflatten(gradients_); }

  /// The update of all parameters, with fresh moments.
  Adam make_adam(float learning_rate, View<TrainState> state);

 private:
  struct Place {
    Index offset;
    Index size;
  };

  void flatten(const Weights& weights, View<float> flat);
  [[nodiscard]] Weights unflatten(View<float> flat) const;

  Arena* arena_;
  Weights shapes_;
  std::map<std::string, Place> places_;
  View<float> master_;
  View<float> gradients_;
  Tensor rounded_;
};

}  // namespace vqmorph
