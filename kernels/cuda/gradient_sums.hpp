#pragma once

#include <memory>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"
#include "kernels/cuda/matrix.hpp"

namespace vqmorph::cuda {

/// Any number of small gradients in two launches. Each is a sum over a batch's pixels: the first
/// launch adds up shares of them, and the second adds the shares in order, since float atomics
/// would add in a different order each time.
class GradientSums {
 public:
  /// For each share of `rows_each` rows: valuesᵀ x factors or, with no factors, the column sums.
  struct Sum {
    Matrix values;
    Matrix factors;
    int width = 0;  ///< The columns of `values` that one block takes.
    int rows_each = 0;
    float* result = nullptr;
  };

  explicit GradientSums(const Context& context) : context_(&context) {}

  void add(const BiasGradient& op);
  /// Of a 1x1 convolution or an image's.
  void add(const WeightGradient& op);
  /// Room for a gradient in a 16-bit type, which the second launch widens into `gradient`.
  Tensor add_widening(View<float> gradient, Dtype type);

  [[nodiscard]] Operation plan_shares() const { return plan(shares_); }
  [[nodiscard]] Operation plan_totals() const { return plan(totals_); }

 private:
  void add(Sum sum, View<float> gradient);
  Tensor allocate(Index count, Dtype type);
  [[nodiscard]] Operation plan(const std::vector<Sum>& sums) const;

  const Context* context_;
  std::vector<Sum> shares_;
  std::vector<Sum> totals_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace vqmorph::cuda
