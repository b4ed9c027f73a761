// An elliptical Sersic profile on pixels, blurred by the seeing, with its derivatives.
#pragma once

#include "kernels/galaxy/elementary.hpp"

namespace vqmorph::galaxy {

/// The shape's two terms are 0 for a circle, where an angle would be undefined. The blur is the
/// seeing's variance.
enum Term : std::uint8_t {
  kLogRadius,
  kLogIndex,
  kX,
  kY,
  kPlus,
  kCross,
  kLogLevel,
  kSky,
  kBlur,
  kTerms
};
using Terms = std::array<double, kTerms>;

/// The derivatives by the terms up to kLogLevel, the last of which is the light itself.
inline constexpr int kProfileTerms = kLogLevel + 1;
using Derivatives = std::array<float, kProfileTerms>;

/// A plane for each of those, evenly spaced.
struct ProfilePlanes {
  Plane first;
  int spacing = 0;

  VQ_HOST_DEVICE Plane operator[](int term) const {
    return {first.data + Index{term} * spacing, first.height, first.width, first.pitch};
  }
};

class Profile {
 public:
  VQ_HOST_DEVICE explicit Profile(const Terms& terms)
      : log_radius_(static_cast<float>(terms[kLogRadius])),
        log_level_(static_cast<float>(terms[kLogLevel])),
        per_index_(static_cast<float>(exp(-terms[kLogIndex]))),
        steepness_(2 / per_index_ - 1.F / 3 + 4 * per_index_ / 405),
        steepening_(2 / per_index_ - 4 * per_index_ / 405),
        a_(static_cast<float>(
            sqrt(1 + terms[kPlus] * terms[kPlus] + terms[kCross] * terms[kCross]) - terms[kPlus])),
        b_(static_cast<float>(-terms[kCross])),
        c_(a_ + static_cast<float>(2 * terms[kPlus])),
        per_trace_(1 / (a_ + c_)) {}

  /// Of a sample that stands for a square of side `step`, and so must never land on the cusp.
  [[nodiscard]] VQ_HOST_DEVICE Derivatives at(float dx, float dy, float step) const {
    constexpr float kLeastExponent = -30;  // Less would give subnormal products, which are slow.
    const float squared = a_ * dx * dx + 2 * b_ * dx * dy + c_ * dy * dy + step * step * (1.F / 24);
    const float log_power =
        bounded((quick_log(squared) / 2 - log_radius_) * per_index_, -20.F, 20.F);
    const float power = quick_exp(log_power);
    const float light =
        quick_exp(bounded(log_level_ - steepness_ * (power - 1), kLeastExponent, 60.F));
    const float by_radius = light * steepness_ * power * per_index_;
    const float slope = -by_radius / (2 * squared);  // By `squared`.
    const float round = (dx * dx + dy * dy) * per_trace_;
    return {by_radius,
            light * (steepness_ * power * log_power - steepening_ * (power - 1)),
            -2 * slope * (a_ * dx + b_ * dy),
            -2 * slope * (b_ * dx + c_ * dy),
            slope * ((c_ - a_) * round + dy * dy - dx * dx),
            -2 * slope * (b_ * round + dx * dy),
            light};
  }

 private:
  float log_radius_;
  float log_level_;
  float per_index_;
  float steepness_;   ///< Sersic's b,
  float steepening_;  ///< and its derivative by the log of the index.
  /// The squared radius is a dx^2 + 2 b dx dy + c dy^2, with a determinant of 1.
  float a_;
  float b_;
  float c_;
  float per_trace_;
};

/// Before the seeing. The 7x7 pixels in the middle are each the mean of several samples.
VQ_STAGE void draw_profile(auto team, Scratch scratch, const Terms& terms, ProfilePlanes planes) {
  constexpr int kInner = 9;  // Pixels of 5x5 samples. The rest have 2x2.
  constexpr int kInnerSamples = kInner * 25;
  constexpr int kSamples = whole_vectors(kInnerSamples + 49 * 4);
  const int side = planes[0].width;
  const Profile profile(terms);
  const auto centre_x = static_cast<float>(terms[kX]);
  const auto centre_y = static_cast<float>(terms[kY]);
  team.pixels(planes[0].all(), [=](int y, int x) {
    const Derivatives own =
        profile.at(static_cast<float>(x) - centre_x, static_cast<float>(y) - centre_y, 1);
    VQ_UNROLL for (int term = 0; term < kProfileTerms; ++term) {
      planes[term](y, x) = kept_if(x < side, own[term]);
    }
  });
  auto* samples = scratch.take<float>(Index{kProfileTerms} * kSamples);
  const int middle = side / 2;
  for_each(team, kSamples, [=](int i) {
    // Those of a grid of 15x15 over the inner pixels, and then of one of 14x14 over all.
    const bool inner = i < kInnerSamples;
    const int row = inner ? i / 15 : (i - kInnerSamples) / 14;
    const int column = inner ? i - 15 * row : i - kInnerSamples - 14 * row;
    const float step = inner ? 0.2F : 0.5F;
    const float start = static_cast<float>(middle) - (inner ? 1.4F : 3.25F);
    const Derivatives own = profile.at(start + step * static_cast<float>(column) - centre_x,
                                       start + step * static_cast<float>(row) - centre_y, step);
    VQ_UNROLL for (int term = 0; term < kProfileTerms; ++term) {
      samples[term * kSamples + i] = own[term] * step * step;
    }
  });
  for_each(team, kProfileTerms * 7, [=](int i) {
    const int y = i % 7;
    const float* all = samples + Index{i / 7} * kSamples;
    const auto square = [](const float* corner, int parts, int pitch) {
      float sum = 0;
      for (int row = 0; row < parts; ++row) {
        for (int column = 0; column < parts; ++column) {
          sum += corner[row * pitch + column];
        }
      }
      return sum;
    };
    for (int x = 0; x < 7; ++x) {
      const bool inner = y >= 2 && y < 5 && x >= 2 && x < 5;
      planes[i / 7](middle - 3 + y, middle - 3 + x) =
          inner ? square(&all[(y - 2) * 75 + (x - 2) * 5], 5, 15)
                : square(&all[kInnerSamples + y * 28 + x * 2], 2, 14);
    }
  });
}

/// A Gaussian blur, cut off at three sigma.
class Seeing {
 public:
  static constexpr int kGroup = 11;  ///< Taps that are applied in one pass.
  static constexpr double kMaxVariance = 64;

  VQ_HOST_DEVICE explicit Seeing(double variance) : reach_(reach_of(variance)) {
    float total = 0;
    for (int i = 0; i <= 2 * reach_; ++i) {
      taps_[i] = expf(static_cast<float>(-0.5 * (i - reach_) * (i - reach_) / variance));
      total += taps_[i];
    }
    for (int i = 0; i <= 2 * reach_; ++i) {
      taps_[i] /= total;
    }
  }

  /// That planes need for any variance up to this.
  [[nodiscard]] VQ_HOST_DEVICE static int margin_for(double variance) {
    const int reach = reach_of(variance);
    return 2 * reach < kGroup ? kGroup / 2 + 1 : reach + kGroup;
  }

  VQ_TEAM void blur(auto team, Plane from, Plane spare, Plane to) const {
    if (reach_ <= 2) {
      blur_by<5>(team, from, spare, to);
    } else if (reach_ == 3) {
      blur_by<7>(team, from, spare, to);
    } else {
      blur_by<kGroup>(team, from, spare, to);
    }
  }

 private:
  VQ_HOST_DEVICE static int reach_of(double variance) {
    return 1 + static_cast<int>(3 * sqrt(bounded<double>(variance, 0, kMaxVariance)));
  }

  template <int kTaps>
  VQ_TEAM void blur_by(auto team, Plane from, Plane spare, Plane to) const {
    for (int pass = 0; pass < 2; ++pass) {
      for (int first = 0; first <= 2 * reach_; first += kTaps) {
        std::array<float, kTaps> taps{};
        for (int i = 0; i < kTaps; ++i) {
          taps[i] = taps_[first + i];
        }
        const Plane source = pass == 0 ? from : spare;
        const Plane target = pass == 0 ? spare : to;
        const int step = pass == 0 ? from.pitch : 1;
        if (kTaps == kGroup && first > 0) {
          filter_along<kTaps, kTaps == kGroup>(team, source, step, first - reach_, taps, target);
        } else {
          filter_along<kTaps>(team, source, step, -reach_, taps, target);
        }
      }
    }
  }

  int reach_;
  std::array<float, std::size_t{5} * kGroup> taps_{};
};

}  // namespace vqmorph::galaxy
