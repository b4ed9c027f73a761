// The steps of Views, for every back end. Per pixel there is nothing dearer than a square root, so
// that the CPU's loops vectorise. Lengths are in half-sides of the view, from its centre.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/random.hpp"
#include "kernels/operations.hpp"

namespace vqmorph {

inline constexpr int kCompanions = 3;
/// Of a blur, on either side of the pixel itself.
inline constexpr int kBlurReach = 7;

/// What one view does to its stamp.
struct ViewPlan {
  struct Companion {
    float x, y, sharpness, height;
  };

  float xx, xy, x0, yx, yy, y0;  ///< From the view to the stamp's pixels.
  Companion companions[kCompanions];
  float bend, gain, offset, noise;
  std::uint32_t noise_seed;
  int stamp_side;
  int bands;
};

/// A stream of random numbers that the host and the device draw alike.
class CounterRng {
 public:
  VQ_HOST_DEVICE explicit CounterRng(std::uint64_t seed) : seed_(seed) {}

  VQ_HOST_DEVICE std::uint32_t bits() {
    return static_cast<std::uint32_t>(hash_combine(seed_, drawn_++));
  }
  /// In [0, 1).
  VQ_HOST_DEVICE float unit() { return static_cast<float>(bits() >> 8U) * 0x1p-24F; }
  VQ_HOST_DEVICE float within(float limit) { return (2 * unit() - 1) * limit; }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

VQ_HOST_DEVICE inline ViewPlan plan_view(const Views& op, Index view) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const float half = static_cast<float>(op.stamp_side) / 2;
  const bool random = op.state.data != nullptr;
  const Augmentation range = random ? op.augmentation : Augmentation{};
  CounterRng rng(hash_combine(hash_combine(op.seed, random ? op.state.data->step : 0), view));
  const Index copy = view % op.copies;

  // Turn the view, stretch and perhaps mirror it along the axes, and turn it onto the stamp.
  const Index eighths = copy / 4 + copy / 2 % 2 * 4;
  float first = random ? rng.within(kPi) : static_cast<float>(eighths) * kPi / 4;
  float second = random ? rng.within(kPi) : 0;
  if (range.tilt > 0) {
    first = (second > 0 ? kPi : 0) + first * range.tilt / kPi;
    second = 0;
  }
  const bool mirrored = (random ? rng.bits() : copy) % 2 == 1;
  const float zoom = half * op.local_contrast.field * expf(rng.within(range.zoom));
  const float shear = expf(rng.within(range.shear / 2));
  const float along = zoom * shear;
  const float across = (mirrored ? -zoom : zoom) / shear;
  const float c1 = cosf(first);
  const float s1 = sinf(first);
  const float c2 = cosf(second);
  const float s2 = sinf(second);

  ViewPlan plan{};
  plan.stamp_side = static_cast<int>(op.stamp_side);
  plan.bands = static_cast<int>(op.bands);
  plan.xx = c2 * along * c1 - s2 * across * s1;
  plan.xy = -c2 * along * s1 - s2 * across * c1;
  plan.yx = s2 * along * c1 + c2 * across * s1;
  plan.yy = -s2 * along * s1 + c2 * across * c1;
  plan.x0 = half - 0.5F + half * rng.within(range.shift);
  plan.y0 = half - 0.5F + half * rng.within(range.shift);
  for (ViewPlan::Companion& companion : plan.companions) {
    const float distance = 0.3F + 0.7F * rng.unit();
    const float direction = rng.within(kPi);
    const float radius = 0.08F * expf(1.5F * rng.unit());
    const float share = fmaxf(rng.within(1), 0);  // Half of them are absent.
    companion = {distance * cosf(direction), distance * sinf(direction), 1 / (radius * radius),
                 range.companions * share * share};
  }
  plan.bend = expf(rng.within(range.tone));
  plan.gain = expf(rng.within(range.gain));
  plan.offset = rng.within(range.offset);
  plan.noise = range.noise * rng.unit();
  plan.noise_seed = rng.bits();
  return plan;
}

VQ_HOST_DEVICE inline float view_coordinate(int pixel, int side) {
  return static_cast<float>(2 * pixel + 1 - side) / static_cast<float>(side);
}

VQ_HOST_DEVICE inline float clamped(float value, float low, float high) {
  const float raised = value > low ? value : low;
  return raised < high ? raised : high;
}

/// Bilinear. The stamp's edge continues outwards.
VQ_HOST_DEVICE inline float sample_stamp(const float* stamp, const ViewPlan& plan, float x,
                                         float y) {
  const int side = plan.stamp_side;
  const float last = static_cast<float>(side) - 1.001F;
  const float u = clamped(plan.x0 + plan.xx * x + plan.xy * y, 0, last);
  const float v = clamped(plan.y0 + plan.yx * x + plan.yy * y, 0, last);
  const int column = static_cast<int>(u);
  const int row = static_cast<int>(v);
  const int next = plan.bands;
  const int at = (row * side + column) * next;
  const int below = at + side * next;
  const float across = u - static_cast<float>(column);
  const float upper = stamp[at] + across * (stamp[at + next] - stamp[at]);
  const float lower = stamp[below] + across * (stamp[below + next] - stamp[below]);
  return upper + (v - static_cast<float>(row)) * (lower - upper);
}

/// The stamps are stretched as magnitudes are, so the difference of two bands is a colour.
VQ_HOST_DEVICE inline float sample_colour(const float* stamp, Index band, const ViewPlan& plan,
                                          float x, float y) {
  return sample_stamp(stamp + band, plan, x, y) - sample_stamp(stamp, plan, x, y);
}

/// Adds the companions, bends the tones between 0 and 1, and adds uniform noise, which the blurs
/// make nearly normal.
VQ_HOST_DEVICE inline float augment(float light, const ViewPlan& plan, float x, float y,
                                    int pixel) {
  for (const ViewPlan::Companion& other : plan.companions) {
    const float squared = (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y);
    const float bump = clamped(1 - squared * other.sharpness, 0, 1);
    light += other.height * bump * bump * bump;
  }
  light *= plan.bend / (1 + (plan.bend - 1) * clamped(light, 0, 1));
  std::uint32_t hash = plan.noise_seed + static_cast<std::uint32_t>(pixel) * 0x9e3779b9U;
  hash = (hash ^ (hash >> 16U)) * 0x85ebca6bU;
  hash = (hash ^ (hash >> 13U)) * 0xc2b2ae35U;
  constexpr float kToUnitDeviation = std::numbers::sqrt3_v<float> * 0x1p-31F;
  const float noise = static_cast<float>(static_cast<std::int32_t>(hash)) * kToUnitDeviation;
  return plan.gain * light + plan.offset + plan.noise * noise;
}

/// A Gaussian whose taps sum to one.
struct Blur {
  VQ_HOST_DEVICE static Blur of(float sigma) {
    Blur blur{};
    float sum = -1;
    for (int i = 0; i <= kBlurReach; ++i) {
      const float exponent = static_cast<float>(i * i) / (2 * sigma * sigma);
      blur.taps[i] = exponent < 20 ? expf(-exponent) : 0;  // No subnormal products.
      sum += 2 * blur.taps[i];
    }
    for (float& tap : blur.taps) {
      tap /= sum;
    }
    return blur;
  }

  float taps[kBlurReach + 1];
};

/// A view fades to zero on its inscribed circle, so that no corner tells the angle.
VQ_HOST_DEVICE inline float vignette(float x, float y) {
  return clamped(5 * (1 - sqrtf(x * x + y * y)), 0, 1);
}

/// From the broad blur of a colour, on about the scale of the local contrast.
VQ_HOST_DEVICE inline float colour_pixel(float broad, float x, float y) {
  return 8 * broad * vignette(x, y);
}

VQ_HOST_DEVICE inline float brightness_pixel(float fine) { return 2 * fine; }

/// The view's pixel, from its two blurs. Large contrasts are compressed.
VQ_HOST_DEVICE inline float view_pixel(const LocalContrast& local_contrast, float fine, float broad,
                                       float x, float y) {
  const float ratio =
      (fine - broad) / (local_contrast.unit * (broad > 0 ? broad : 0) + local_contrast.floor);
  const float value =
      local_contrast.contrast ? ratio / sqrtf(sqrtf(1 + ratio * ratio)) : brightness_pixel(fine);
  return local_contrast.with_brightness ? value : value * vignette(x, y);
}

}  // namespace vqmorph
