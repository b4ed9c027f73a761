// The layers' scalar rules, which every back end applies in the same way.
#pragma once

#include "kernels/galaxy/elementary.hpp"
#include "kernels/operations.hpp"

namespace vqmorph {

/// An exponential that vectorises, and neither overflows nor becomes subnormal.
VQ_HOST_DEVICE inline float bounded_exp(float value) {
  const float low = value > -40 ? value : -40;
  return galaxy::quick_exp(low < 40 ? low : 40);
}

/// Both activations are x sigmoid(linear x + cubic x^3).
class Activation {
 public:
  VQ_HOST_DEVICE explicit Activation(Activate::Kind kind)
      : linear_(kind == Activate::Kind::kGelu ? 1.5957691216F : 1),
        cubic_(kind == Activate::Kind::kGelu ? 0.0713548163F : 0) {}

  [[nodiscard]] VQ_HOST_DEVICE float value(float x) const { return x * gate(x); }

  [[nodiscard]] VQ_HOST_DEVICE float slope(float x) const {
    const float open = gate(x);
    return open * (1 + x * (1 - open) * (linear_ + 3 * cubic_ * x * x));
  }

 private:
  [[nodiscard]] VQ_HOST_DEVICE float gate(float x) const {
    return 1 / (1 + bounded_exp(-x * (linear_ + cubic_ * x * x)));
  }

  float linear_;
  float cubic_;
};

/// NormaliseChannels has three stages, which pass on these arrays of images x channels. The first
/// sums over each image's pixels, of d, a number less that of the image's first pixel, and of its
/// gradient g. The second is `solve`. The third writes
/// of_input x (input - centre) + of_gradient x g + offset.
struct ChannelStages {
  static constexpr Index kArrays = 9;

  VQ_HOST_DEVICE ChannelStages(const NormaliseChannels& operands, float* scratch)
      : op(operands),
        channels(op.scale.size),
        images(op.input.size / (op.pixels * channels)),
        origin(scratch),
        sum(origin + images * channels),
        squares(sum + images * channels),
        gradients(squares + images * channels),
        products(gradients + images * channels),
        centre(products + images * channels),
        of_input(centre + images * channels),
        of_gradient(of_input + images * channels),
        offset(of_gradient + images * channels) {}

  /// Of images' channels that share a mean and a variance.
  [[nodiscard]] VQ_HOST_DEVICE Index sets() const {
    return op.groups > 0 ? images * op.groups : channels;
  }

  VQ_HOST_DEVICE void solve(Index set) const {
    const Index members = op.groups > 0 ? channels / op.groups : images;
    const Index step = op.groups > 0 ? 1 : channels;
    const Index first = op.groups > 0 ? set * members : set;
    const Index last = first + members * step;
    const auto pixels = static_cast<float>(op.pixels);
    const float count = pixels * static_cast<float>(members);
    float mean = 0;
    float variance = 0;
    for (Index i = first; i < last; i += step) {
      mean += (pixels * origin[i] + sum[i]) / count;
    }
    for (Index i = first; i < last; i += step) {
      const float apart = origin[i] + sum[i] / pixels - mean;
      variance +=
          (fmaxf(squares[i] - sum[i] * sum[i] / pixels, 0) + pixels * apart * apart) / count;
    }
    if (op.fixed) {
      mean = op.running_mean.data[set];
      variance = op.running_variance.data[set];
    }
    const float scale = 1 / sqrtf(variance + NormaliseChannels::kEpsilon);
    const bool backward = op.gradient.data != nullptr;
    float level = 0;
    float along = 0;
    for (Index i = first; backward && i < last; i += step) {
      op.shift_gradients.data[i] = gradients[i];
      op.scale_gradients.data[i] = scale * (products[i] + (origin[i] - mean) * gradients[i]);
      level += op.scale.data[i % channels] * gradients[i] / count;
      along += op.scale.data[i % channels] * op.scale_gradients.data[i] / count;
    }
    for (Index i = first; i < last; i += step) {
      centre[i] = mean;
      of_gradient[i] = scale * op.scale.data[i % channels];
      of_input[i] = backward ? -scale * scale * along : of_gradient[i];
      offset[i] = backward ? -scale * level : op.shift.data[i % channels];
    }
    if (backward && op.running_mean.data != nullptr) {
      constexpr float kShare = NormaliseChannels::kMomentum;
      const float unbiased = variance * count / fmaxf(count - 1, 1);
      op.running_mean.data[set] += kShare * (mean - op.running_mean.data[set]);
      op.running_variance.data[set] += kShare * (unbiased - op.running_variance.data[set]);
    }
  }

  NormaliseChannels op;
  Index channels;
  Index images;
  float* origin;
  float* sum;        ///< Of d,
  float* squares;    ///< d^2,
  float* gradients;  ///< g,
  float* products;   ///< and g d.
  float* centre;
  float* of_input;
  float* of_gradient;
  float* offset;
};

}  // namespace vqmorph
