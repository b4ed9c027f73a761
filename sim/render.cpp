#include "sim/render.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vqmorph {
namespace {

/// A Sersic profile's surface brightness, modulated by arms if it has any.
class Profile {
 public:
  Profile(const Sersic& shape, const Arms& arms)
      : shape_(shape),
        arms_(arms),
        cosine_(std::cos(shape.angle)),
        sine_(std::sin(shape.angle)),
        b_(2 * shape.index - 1. / 3 + 4 / (405 * shape.index)),
        centre_(shape.flux * std::pow(b_, 2 * shape.index) /
                (std::numbers::pi * shape.radius * shape.radius * shape.axis_ratio *
                 std::tgamma(2 * shape.index + 1))) {}

  /// How far out it is still a millionth of its brightness at the half-light radius.
  [[nodiscard]] double reach() const { return shape_.radius * std::pow(1 + 14 / b_, shape_.index); }

  /// At an offset from its own centre.
  [[nodiscard]] double at(double dx, double dy) const {
    const double along = dx * cosine_ + dy * sine_;
    const double across = (dy * cosine_ - dx * sine_) / shape_.axis_ratio;
    const double r = std::sqrt(along * along + across * across);
    const double light = centre_ * std::exp(-b_ * std::pow(r / shape_.radius, 1 / shape_.index));
    if (arms_.count == 0 || r == 0) {
      return light;
    }
    const double ridge = arms_.phase + arms_.winding * std::log(r / arms_.inner_radius);
    const double onset = 1 - std::exp(-std::pow(r / arms_.inner_radius, 4));
    return light * (1 + arms_.strength * onset *
                            std::cos(arms_.count * (std::atan2(across, along) - ridge)));
  }

  /// The mean over a pixel. A cusp's light is far from its value at the pixel's centre.
  [[nodiscard]] double over_pixel(double dx, double dy) const {
    const double distance = std::max(std::abs(dx), std::abs(dy));
    int samples = distance < 4 ? 3 : 1;
    if (distance < 1.5) {
      samples = 11;
    }
    double sum = 0;
    for (int i = 0; i < samples; ++i) {
      for (int j = 0; j < samples; ++j) {
        sum += at(dx + (i + 0.5) / samples - 0.5, dy + (j + 0.5) / samples - 0.5);
      }
    }
    return sum / (samples * samples);
  }

 private:
  Sersic shape_;
  Arms arms_;
  double cosine_;
  double sine_;
  double b_;
  double centre_;
};

void add(Image& image, const Sersic& shape, const Arms& arms = {}) {
  if (shape.flux <= 0) {
    return;
  }
  const Profile profile(shape, arms);
  const double reach = profile.reach() + 1;
  const double middle = static_cast<double>(image.width - 1) / 2;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double dx = static_cast<double>(x) - middle - shape.x;
      const double dy = static_cast<double>(y) - middle - shape.y;
      if (std::max(std::abs(dx), std::abs(dy)) < reach) {
        image.at(y, x) += static_cast<float>(profile.over_pixel(dx, dy));
      }
    }
  }
}

}  // namespace

Image render(const Galaxy& galaxy, Index size) {
  Image image(size, size);
  add(image, galaxy.bulge);
  add(image, galaxy.disc, galaxy.arms);
  add(image, galaxy.bar);
  for (const auto* group : {&galaxy.clumps, &galaxy.companions}) {
    for (const Sersic& shape : *group) {
      add(image, shape);
    }
  }
  return image;
}

}  // namespace vqmorph
