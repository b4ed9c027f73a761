// The quantisers' scalar rules, which every back end applies in the same way.
#pragma once

#include <cmath>

#include "base/index.hpp"

namespace vqmorph {

/// The gradient of a latent z by the rotation trick, from the gradient g of its vector e. With u
/// and q for their directions, and w for the direction of u + q, it is
/// |e| / |z| x (g - 2 (g.w) w + 2 (g.q) u).
class RotationTrick {
 public:
  /// sum(term) must give the total of term(z, e, g) over the latent's numbers.
  template <class Sum>
  VQ_HOST_DEVICE explicit RotationTrick(Sum sum) {
    const float length = sqrtf(sum([](float, float e, float) { return e * e; }));
    const float to_u = to_unit_ = inverse(sqrtf(sum([](float z, float, float) { return z * z; })));
    const float to_q = to_direction_ = inverse(length);
    const float to_w = inverse(sqrtf(sum(
        [=](float z, float e, float) { return (to_u * z + to_q * e) * (to_u * z + to_q * e); })));
    scale_ = length * to_u;
    along_w_ =
        2 * to_w * to_w * sum([=](float z, float e, float g) { return g * (to_u * z + to_q * e); });
    along_q_ = 2 * to_q * sum([](float, float e, float g) { return g * e; });
  }

  VQ_HOST_DEVICE float operator()(float z, float e, float g) const {
    const float u = to_unit_ * z;
    return scale_ * (g - along_w_ * (u + to_direction_ * e) + along_q_ * u);
  }

 private:
  VQ_HOST_DEVICE static float inverse(float length) { return 1 / fmaxf(length, 1e-6F); }

  float to_unit_ = 0;
  float to_direction_ = 0;
  float scale_ = 0;
  float along_w_ = 0;
  float along_q_ = 0;
};

/// One number's levels in finite scalar quantisation. They are evenly spaced from -1, and one is 0.
class ScalarGrid {
 public:
  struct Rounded {
    int digit;
    float error;  ///< Of the level, from the squashed number.
    float slope;  ///< Of the squashed number.
  };

  VQ_HOST_DEVICE explicit ScalarGrid(int levels)
      : levels_(levels),
        reach_(static_cast<float>(levels - 1) * 1.001F / 2),
        offset_(levels % 2 == 0 ? 0.5F : 0),
        shift_(atanhf(offset_ / reach_)) {}

  [[nodiscard]] VQ_HOST_DEVICE Rounded round(float latent) const {
    const float squashed = tanhf(latent + shift_);
    const float bounded = squashed * reach_ - offset_;
    // fmaxf passes over NaN, which then reaches the loss through the error alone.
    const float nearest =
        fminf(fmaxf(rintf(bounded), -zero()), static_cast<float>(levels_ - 1) - zero());
    return {static_cast<int>(nearest + zero()), (nearest - bounded) / zero(),
            (1 - squashed * squashed) * reach_ / zero()};
  }

  [[nodiscard]] VQ_HOST_DEVICE float level(int digit) const {
    return static_cast<float>(digit) / zero() - 1;
  }

 private:
  /// The digit whose level is 0.
  [[nodiscard]] VQ_HOST_DEVICE float zero() const {
    return floorf(static_cast<float>(levels_) / 2);
  }

  int levels_;
  float reach_;
  float offset_;
  float shift_;
};

/// One row of a QuantiseScalars, whose tensors are reached through load(tensor, i) and
/// store(tensor, i, value).
template <class Op, class Load, class Store>
VQ_HOST_DEVICE void quantise_scalars(const Op& op, Index row, Load load, Store store) {
  const bool backward = op.gradient.data != nullptr;
  int code = 0;
  float errors = 0;
  for (Index d = op.dim - 1; d >= 0; --d) {
    const Index i = row * op.dim + d;
    const ScalarGrid grid(op.levels[d]);
    const ScalarGrid::Rounded rounded = grid.round(load(op.latents, i));
    code = code * op.levels[d] + rounded.digit;
    errors += rounded.error * rounded.error;
    store(op.output, i,
          backward ? rounded.slope * load(op.gradient, i) : grid.level(rounded.digit));
  }
  if (!backward) {
    op.codes.data[row] = static_cast<Code>(code);
    op.errors.data[row] = errors;
  }
}

}  // namespace vqmorph
