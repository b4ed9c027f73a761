// Scalar rules that every back end applies in the same way.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/random.hpp"
#include "kernels/operations.hpp"

namespace vqmorph {

/// The epoch in the top 28 bits and a hash below, so that one stable sort shuffles every epoch.
VQ_HOST_DEVICE inline std::uint64_t shuffle_key(std::uint64_t seed, Index slot, Index rows) {
  return static_cast<std::uint64_t>(slot / rows) << 36U |
         hash_combine(seed, static_cast<std::uint64_t>(slot)) >> 28U;
}

/// Adam's update with this step's bias corrections folded into two constants.
class AdamRule {
 public:
  VQ_HOST_DEVICE explicit AdamRule(const Adam& op)
      : unscale_(1 / op.state.data->loss_scale),
        rate_(op.learning_rate * schedule(op) / correction(kLogBeta1, *op.state.data)),
        variance_scale_(1 / correction(kLogBeta2, *op.state.data)),
        decay_(op.learning_rate * schedule(op) * op.weight_decay) {}

  VQ_HOST_DEVICE void apply(float gradient, float& weight, float& mean, float& variance) const {
    const float g = gradient * unscale_;
    // Each is read once and written once, since the compiler cannot know that they lie apart.
    const float old = weight;
    const float m = flush(0.9F * mean + 0.1F * g);
    const float v = flush(0.999F * variance + 0.001F * g * g);
    mean = m;
    variance = v;
    weight = (v > 0 ? old - decay_ * old : old) - rate_ * m / (sqrtf(v * variance_scale_) + 1e-8F);
  }

 private:
  static constexpr float kLogBeta1 = -0.10536051566F;
  static constexpr float kLogBeta2 = -0.00100050033358F;

  VQ_HOST_DEVICE static float schedule(const Adam& op) {
    if (op.anneal_steps == 0) {
      return 1;
    }
    const auto step = static_cast<float>(op.state.data->step);
    const auto steps = static_cast<float>(op.anneal_steps);
    return fminf(50 * (step + 1) / steps, (1 + cosf(std::numbers::pi_v<float> * step / steps)) / 2);
  }

  /// 1 - beta^t, without the cancellation.
  VQ_HOST_DEVICE static float correction(float log_beta, const TrainState& state) {
    return -expm1f(log_beta * static_cast<float>(state.updates + 1));
  }

  /// The moments of a dead unit decay into subnormal numbers, which are slow on many CPUs.
  VQ_HOST_DEVICE static float flush(float value) { return fabsf(value) < 1e-30F ? 0 : value; }

  float unscale_;
  float rate_;
  float variance_scale_;
  float decay_;
};

/// Ends a step. With `scale_loss`, an overflow halves the loss scale and a long clean run doubles
/// it, which keeps fp16 gradients near the top of their range.
VQ_HOST_DEVICE inline void advance_state(TrainState& state, bool scale_loss) {
  constexpr std::int32_t kGrowthInterval = 1000;
  constexpr float kMaxScale = 65536;
  ++state.step;
  if (state.overflow != 0) {
    state.loss_scale = fmaxf(state.loss_scale / 2, 1);
    state.clean_steps = 0;
    state.overflow = 0;
    return;
  }
  ++state.updates;
  if (scale_loss && ++state.clean_steps == kGrowthInterval) {
    state.loss_scale = fminf(state.loss_scale * 2, kMaxScale);
    state.clean_steps = 0;
  }
}

/// Galaxy i's share of the mean silhouette of the split `side`. Also writes row i of `slope`.
/// `distances` is symmetric and is read by column, which suits a GPU thread for each galaxy.
VQ_HOST_DEVICE inline float silhouette_of(Index i, Index batch, const int* distances,
                                          const bool* side, float* slope) {
  float own = -1;  // The galaxy itself is counted below, at distance 0.
  float other = 0;
  float a = 0;
  float b = 0;
  for (Index j = 0; j < batch; ++j) {
    const auto distance = static_cast<float>(distances[j * batch + i]);
    if (side[j] == side[i]) {
      own += 1;
      a += distance;
    } else {
      other += 1;
      b += distance;
    }
  }
  float score = 0;
  float own_slope = 0;
  float other_slope = 0;
  if (own > 0 && other > 0 && a + b > 0) {
    a /= own;
    b /= other;
    const float larger = fmaxf(a, b);
    const float share = 1 / (static_cast<float>(batch) * larger);
    score = share * (b - a);
    own_slope = -share * b / (larger * own);
    other_slope = share * a / (larger * other);
  }
  for (Index j = 0; j < batch; ++j) {
    slope[i * batch + j] = side[j] == side[i] ? own_slope : other_slope;
  }
  slope[i * batch + i] = 0;
  return score;
}

VQ_HOST_DEVICE inline float sigmoid(float logit) { return 1 / (1 + expf(-logit)); }

/// Of sigmoid(logit) against the target, in a form that overflows for no logit.
VQ_HOST_DEVICE inline float cross_entropy(float logit, float target) {
  return fmaxf(logit, 0) - logit * target + log1pf(expf(-fabsf(logit)));
}

struct PixelTerm {
  float difference;  ///< From the target.
  float loss;
  float slope;  ///< Of the loss, by the output.
};

VQ_HOST_DEVICE inline PixelTerm pixel_term(PixelLoss::Kind kind, float output, float target) {
  if (kind == PixelLoss::Kind::kCrossEntropy) {
    const float difference = sigmoid(output) - target;
    return {difference, cross_entropy(output, target), difference};
  }
  const float difference = output - target;
  if (kind == PixelLoss::Kind::kAbsolute) {
    return {difference, fabsf(difference), difference == 0 ? 0 : copysignf(1, difference)};
  }
  return {difference, difference * difference, 2 * difference};
}

/// How far a codebook vector moves, as a multiple of the sum of (z - e) over its `count` latents.
/// Equal to keeping running sums and counts and dividing them, but an unused vector stays put.
VQ_HOST_DEVICE inline float ema_rate(float& running_count, int count, float decay) {
  running_count = decay * running_count + (1 - decay) * static_cast<float>(count);
  return count == 0 ? 0 : (1 - decay) / running_count;
}

VQ_HOST_DEVICE inline Index revival_row(const LearnCodebook& op, Index code) {
  return static_cast<Index>(hash_combine(op.state.data->step, code) % op.codes.size);
}

VQ_HOST_DEVICE inline Index partner_of(Index row) { return row % 2 == 0 ? row + 1 : row - 1; }

/// From the sum of two rows' products to their logit.
VQ_HOST_DEVICE inline float pair_sharpness(const NtXent& op) {
  return static_cast<float>(op.losses.size) / (static_cast<float>(op.points.size) * op.temperature);
}

/// Row j's weight in row i's gradient. Their product enters both rows' softmaxes, `chances`.
VQ_HOST_DEVICE inline float pair_slope(const NtXent& op, const float* chances, Index i, Index j) {
  const Index rows = op.losses.size;
  const float excess =
      chances[i * rows + j] + chances[j * rows + i] - (j == partner_of(i) ? 2.F : 0.F);
  return excess *
         (op.weight * op.state.data->loss_scale * pair_sharpness(op) / static_cast<float>(rows));
}

/// Whether clusters of `a` and `b` galaxies, with this sum between them, would merge no higher than
/// `reach` (squared, for Ward). Rounding may let a higher pair pass but never stops a lower one.
VQ_HOST_DEVICE inline bool within_reach(bool ward, float sum, float a, float b, float spreads,
                                        float reach) {
  constexpr float kMargin = 1 + 2e-6F;
  return sum <= (ward ? kMargin / 2 * a * b * spreads + kMargin / 2 * (a + b) * reach
                      : kMargin * a * b * reach);
}

/// The mean of two clusters' reaches, in which for Ward each counts by the other's size.
template <class Real>
VQ_HOST_DEVICE Real mean_reach(bool ward, Real a, Real b, Real reach_a, Real reach_b) {
  return ward ? b / (a + b) * reach_a + a / (a + b) * reach_b : (reach_a + reach_b) / 2;
}

/// The reach of a pair in ClosePairs.
VQ_HOST_DEVICE inline float pair_reach(bool ward, bool mutual, float a, float b, float row_reach,
                                       float column_reach) {
  const float other = mutual ? column_reach : mean_reach(ward, a, b, row_reach, column_reach);
  return row_reach > other ? row_reach : other;
}

VQ_HOST_DEVICE inline bool pair_within_reach(const ClosePairs& op, Index row, Index column,
                                             std::int64_t sum) {
  const auto a = static_cast<float>(op.starts.data[row + 1] - op.starts.data[row]);
  const auto b = static_cast<float>(op.starts.data[column + 1] - op.starts.data[column]);
  return within_reach(
      op.ward, static_cast<float>(sum), a, b, op.spreads.data[row] + op.spreads.data[column],
      pair_reach(op.ward, op.mutual, a, b, op.reaches.data[row], op.reaches.data[column]));
}

}  // namespace vqmorph
