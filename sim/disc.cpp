// A disc is drawn face on, flattened by its inclination, thickened along its minor axis, dimmed by
// its dust, and only then turned onto the sky.
#include "sim/disc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "sim/render.hpp"

namespace vqmorph {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
/// In half-light radii.
constexpr double kReach = 4.5;

float squared(float x) { return x * x; }
/// Like a Gaussian of unit sigma, and cheaper.
float bump(float x) { return 1 / squared(squared(1 + x * x / 8)); }
/// From 0 well under x = 1 to 1 well over it.
float onset(float x) { return 1 - 1 / (1 + squared(squared(x) * x)); }

/// Value noise: unit normals on a grid that wraps round, and interpolated between.
class Noise {
 public:
  static constexpr int kSide = 32;

  explicit Noise(Random& random) {
    std::ranges::generate(values_, [&] { return static_cast<float>(1.4 * random.normal()); });
  }

  /// It repeats along x every `period` cells.
  [[nodiscard]] float at(float x, float y, int period = kSide) const {
    const auto far = static_cast<float>(64 * period);  // So that truncation is the floor.
    const int column = static_cast<int>(x += far);
    const int row = static_cast<int>(y += 64 * kSide);
    const auto along = [&](int line) {
      const float* cells = &values_[static_cast<std::size_t>(line % kSide) * kSide];
      const float left = cells[column % period];
      return left + (x - static_cast<float>(column)) * (cells[(column + 1) % period] - left);
    };
    const float upper = along(row);
    return upper + (y - static_cast<float>(row)) * (along(row + 1) - upper);
  }

 private:
  std::array<float, std::size_t{kSide} * kSide> values_{};
};

/// At one point of the disc's plane. Young stars and dust lie in thinner layers than old stars.
struct Column {
  float old_stars;
  float young_stars;
  float dust;
};

class FaceOn {
 public:
  FaceOn(const Disc& disc, Random& random)
      : disc_(&disc),
        noise_(random),
        b_(static_cast<float>(sersic_b(disc.index))),
        bar_cosine_(static_cast<float>(std::cos(disc.bar.phase))),
        bar_sine_(static_cast<float>(std::sin(disc.bar.phase))),
        bar_end_(profile(std::log(static_cast<float>(disc.bar.length)))),
        heavy_side_(static_cast<float>(random.angle())),
        shear_(disc.arms.empty() ? 0 : static_cast<float>(disc.arms[0].winding)),
        streaks_(8 + static_cast<int>(random.below(14))),
        patch_rate_(static_cast<float>(random.uniform(1.5, 4))) {
    for (const Arm& arm : disc.arms) {
      arm_starts_.push_back(static_cast<float>(std::log(arm.inner_radius)));
    }
  }

  /// In half-light radii, and with the smooth disc's centre as 1.
  [[nodiscard]] Column at(float x, float y) const {
    const Disc& disc = *disc_;
    const float r = std::sqrt(x * x + y * y + 1e-4F);
    const float log_r = std::log(r);
    const float azimuth = std::atan2(y, x);
    const float beyond = std::max(r - static_cast<float>(disc.edge), 0.F);
    const float fade = 1 / (1 + 3 * beyond * beyond);
    const float plain = profile(log_r) * fade;
    float smooth = plain;
    float features = 0;
    for (const Ring& ring : disc.rings) {
      const float sine = std::sin(azimuth - static_cast<float>(ring.phase));
      const float place = r / static_cast<float>(ring.radius) *
                          (1 + static_cast<float>(1 / ring.axis_ratio - 1) * sine * sine);
      smooth *= 1 - static_cast<float>(ring.gap) * bump((place - 0.68F) / 0.16F);
      features += static_cast<float>(ring.strength) *
                  profile(std::log(static_cast<float>(ring.radius))) *
                  bump((place - 1) / static_cast<float>(ring.width));
    }
    const auto [arms, lanes] = arms_at(r, log_r, azimuth);
    // Arms fade more slowly than the disc between them.
    features += arms * plain * (0.6F + 0.25F * r + 0.2F * r * r);
    const float bar = disc.bar.strength + disc.bar.lens > 0 ? bar_at(x, y, r, smooth) : 0;
    const float spiral = (azimuth - 0.7F * shear_ * log_r) / kTurn * static_cast<float>(streaks_);
    const float streak = noise_.at(spiral, 3 * log_r, streaks_) * onset(r / 0.25F);
    const float patch = noise_.at(patch_rate_ * x, patch_rate_ * y + 16) +
                        0.6F * noise_.at(2.7F * patch_rate_ * y + 9, 2.7F * patch_rate_ * x);
    const float texture =
        std::exp(static_cast<float>(disc.flocculence) * streak +
                 static_cast<float>(disc.patchiness) * patch +
                 static_cast<float>(disc.lopsidedness) * r * std::cos(azimuth - heavy_side_));
    const float dust = static_cast<float>(disc.dust) * fade / (1 + r * r * r) * (0.4F + lanes) *
                       squared(std::max(1 - 0.3F * streak + 0.15F * patch, 0.F));
    return {(0.6F * smooth + bar) * std::sqrt(texture),
            (0.4F * smooth + features * (1 + 0.2F * patch * patch)) * texture, dust};
  }

 private:
  [[nodiscard]] float profile(float log_r) const {
    return std::exp(-b_ * std::exp(log_r / static_cast<float>(disc_->index)));
  }

  /// Their strength, and that of the dust lanes on their inner sides.
  [[nodiscard]] std::pair<float, float> arms_at(float r, float log_r, float azimuth) const {
    float arms = 0;
    float lanes = 0;
    for (std::size_t i = 0; i < arm_starts_.size(); ++i) {
      const Arm& arm = disc_->arms[i];
      const float out = log_r - arm_starts_[i];
      const float window = onset(r / static_cast<float>(0.85 * arm.inner_radius)) *
                           (1 - onset(r / static_cast<float>(arm.outer_radius)));
      if (window < 0.01F) {
        continue;
      }
      const auto winding = static_cast<float>(arm.winding + arm.bend * out / 2);
      const float turns = (azimuth - static_cast<float>(arm.phase) - winding * out) / kTurn + 64.5F;
      const float angle = (turns - static_cast<float>(static_cast<int>(turns)) - 0.5F) * kTurn;
      const float across = angle * r / std::sqrt(1 + winding * winding) /
                           (static_cast<float>(arm.width) * (0.5F + 0.5F * r));
      arms += static_cast<float>(arm.strength) * window * bump(across);
      lanes += window * bump(2 * (across - std::copysign(1.2F, winding)));
    }
    return {arms, lanes};
  }

  /// It also thins the `smooth` disc beside it.
  [[nodiscard]] float bar_at(float x, float y, float r, float& smooth) const {
    const Bar& bar = disc_->bar;
    const auto length = static_cast<float>(bar.length);
    const float along = std::abs(x * bar_cosine_ + y * bar_sine_) / length;
    const float across = (y * bar_cosine_ - x * bar_sine_) / length;
    const float inside = 1 - onset(r / length);
    smooth *= 1 - static_cast<float>(bar.desert) * inside;
    if (r > 2 * length) {
      return 0;
    }
    const float ridge = std::exp(static_cast<float>(bar.slope) * (1 - along)) * (1 - onset(along)) +
                        static_cast<float>(bar.ansae) * bump((along - 0.9F) / 0.13F);
    const float lens =
        1 -
        onset(std::sqrt(along * along + squared(across / static_cast<float>(bar.lens_axis_ratio))));
    return bar_end_ * (1.5F * static_cast<float>(bar.strength) * ridge *
                           bump(across / static_cast<float>(bar.width)) +
                       static_cast<float>(bar.lens) * lens);
  }

  const Disc* disc_;
  Noise noise_;
  float b_;
  float bar_cosine_;
  float bar_sine_;
  float bar_end_;
  float heavy_side_;
  float shear_;
  int streaks_;
  float patch_rate_;
  std::vector<float> arm_starts_;
};

/// Smears each column to one side, with an exponential of this scale in pixels. It keeps the light.
Image smeared(const Image& layer, double scale, bool downwards) {
  Image result = layer;
  const auto kept = static_cast<float>(scale / (1 + scale));
  for (Index i = 1; i < layer.height; ++i) {
    const Index y = downwards ? i : layer.height - 1 - i;
    const Index before = downwards ? y - 1 : y + 1;
    for (Index x = 0; x < layer.width; ++x) {
      const float value = layer.at(y, x) + kept * (result.at(before, x) - layer.at(y, x));
      result.at(y, x) = value > 1e-12F ? value : 0;  // Subnormal numbers are slow.
    }
  }
  return result;
}

/// The disc with its major axis along x, on a grid with `per_radius` cells to the half-light
/// radius.
struct Inclined {
  Inclined(const Disc& disc, double per_radius, Index half);

  Image light;
  Image dimming;  ///< The share of the bulge's light that gets through.
};

Inclined::Inclined(const Disc& disc, double per_radius, Index half)
    : light(2 * half + 1, 2 * half + 1), dimming(light) {
  Random random(disc.seed);
  const FaceOn face_on(disc, random);
  Image old_stars = light;
  Image young_stars = light;
  Image dust = light;
  const auto step = static_cast<float>(1 / per_radius);
  // A knot's brightness has a long tail. They follow the young stars, further out than those.
  const double knots_per_light = random.log_uniform(60, 400) * step * step;
  const auto rows = static_cast<Index>(
      std::min(kReach * per_radius, static_cast<double>(half) / disc.axis_ratio));
  for (Index row = -rows; row <= rows; ++row) {
    for (Index column = -half; column <= half; ++column) {
      const float x = static_cast<float>(column) * step;
      const float y = static_cast<float>(row) * step;
      const double place = static_cast<double>(half) + static_cast<double>(row) * disc.axis_ratio +
                           disc.warp * per_radius * x * x * x / (4 + x * x);
      if (x * x + y * y > kReach * kReach || place < 0 || place >= static_cast<double>(2 * half)) {
        continue;
      }
      Column here = face_on.at(x, y);
      if (disc.knots > 0 &&
          random.chance(knots_per_light * here.young_stars * (0.3 + x * x + y * y))) {
        here.young_stars += static_cast<float>(0.6 * disc.knots / knots_per_light /
                                               std::pow(random.uniform(0.01, 1), 0.7));
      }
      const auto top = static_cast<Index>(place);
      const auto lower = static_cast<float>(place - static_cast<double>(top));
      for (const auto& [layer, value] : {std::pair{&old_stars, here.old_stars},
                                         {&young_stars, here.young_stars},
                                         {&dust, here.dust}}) {
        layer->at(top, half + column) += (1 - lower) * value;
        layer->at(top + 1, half + column) += lower * value;
      }
    }
  }

  // Stars on our side of the plane appear displaced one way, and those behind the dust the other.
  // Edge on, half of each are behind it.
  const double sine = std::sqrt(1 - disc.axis_ratio * disc.axis_ratio);
  const double height = disc.thickness * per_radius * sine;
  const auto stars = [&](bool downwards) {
    Image sum = smeared(old_stars, height, downwards);
    std::ranges::transform(sum.pixels, smeared(young_stars, 0.6 * height, downwards).pixels,
                           sum.pixels.begin(), std::plus());
    return sum;
  };
  const Image front = stars(true);
  const Image behind = stars(false);
  dust = smeared(smeared(dust, 0.25 * height, true), 0.25 * height, false);
  const auto apart = static_cast<float>(std::tanh(disc.axis_ratio / 0.12));
  for (Index y = 0; y < light.height; ++y) {
    const double near_side = static_cast<double>(half - y) / per_radius * sine;
    const auto hidden =
        static_cast<float>(0.7 - 0.2 * apart + 0.45 * apart * std::tanh(8 * near_side));
    for (Index x = 0; x < light.width; ++x) {
      const float absorbed = dust.at(y, x) / (1 + dust.at(y, x));
      light.at(y, x) = (front.at(y, x) * (1 - 0.7F * (1 - apart) * absorbed) +
                        behind.at(y, x) * (1 - (0.7F + 0.3F * apart) * absorbed)) /
                       2;
      dimming.at(y, x) = 1 - hidden * absorbed;
    }
  }
}

}  // namespace

void add_disc(Image& image, const Disc& disc) {
  constexpr double kMinCellsPerRadius = 7;
  const double fine = std::ceil(kMinCellsPerRadius / disc.radius);
  const double per_radius = fine * disc.radius;
  const double middle = static_cast<double>(image.width - 1) / 2;
  const double reach =
      std::min(kReach * disc.radius, std::numbers::sqrt2 * middle + std::hypot(disc.x, disc.y));
  const auto half = static_cast<Index>(fine * reach) + 2;
  const Inclined inclined(disc, per_radius, half);
  const auto samples = static_cast<int>(fine);
  const double centre = sersic_centre({disc.flux, disc.radius, disc.index}) / (fine * fine);
  const double cosine = fine * std::cos(disc.angle);
  const double sine = fine * std::sin(disc.angle);
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double dx = static_cast<double>(x) - middle - disc.x;
      const double dy = static_cast<double>(y) - middle - disc.y;
      if (dx * dx + dy * dy > reach * reach) {
        continue;
      }
      double light = 0;
      double dimming = 0;
      for (int i = 0; i < samples * samples; ++i) {
        const auto [row, column] = std::div(i, samples);
        const double sx = dx + (column + 0.5) / fine - 0.5;
        const double sy = dy + (row + 0.5) / fine - 0.5;
        const double u = static_cast<double>(half) + sx * cosine + sy * sine;
        const double v = static_cast<double>(half) + sy * cosine - sx * sine;
        light += bilinear(inclined.light, v, u);
        dimming += bilinear(inclined.dimming, v, u);
      }
      image.at(y, x) =
          static_cast<float>(image.at(y, x) * dimming / (fine * fine) + centre * light);
    }
  }
}

}  // namespace vqmorph
