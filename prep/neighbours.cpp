#include "prep/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

namespace vqmorph {
namespace {

/// Lowers a level through the image. Each peak starts a connected component, and where two
/// components meet, the one without the galaxy or with the lower peak ends. Until then it has had
/// its peak to itself.
class Flood {
 public:
  Flood(const Image& smooth, Index centre, double noise, double ratio)
      : smooth_(&smooth),
        centre_(centre),
        noise_(noise),
        ratio_(ratio),
        basin_(smooth.pixels.size(), kDry),
        component_(smooth.pixels.size()),
        foreign_(smooth.pixels.size()) {
    std::iota(component_.begin(), component_.end(), 0);
    // A level's bits and then its pixel, since integers sort with no branches. Positive floats are
    // in the order of their bits, and only the centre can be under the floor.
    std::vector<std::uint64_t> order;
    for (Index i = 0; i < std::ssize(smooth.pixels); ++i) {
      if (smooth.pixels[i] > kFloor * noise || i == centre) {
        const auto level = std::bit_cast<std::uint32_t>(std::max(0.F, smooth.pixels[i]));
        order.push_back((std::uint64_t{level} << 32U) + static_cast<std::uint64_t>(i));
      }
    }
    boost::sort::pdqsort_branchless(order.begin(), order.end(), std::greater());
    for (const std::uint64_t key : order) {
      add(static_cast<std::uint32_t>(key));
    }
    for (const std::uint64_t key : order) {
      const Index pixel = static_cast<std::uint32_t>(key);
      if (basin_[pixel] == pixel && component_[pixel] == pixel && pixel != centre) {
        foreign_[pixel] = stands_out(pixel, kFloor * noise);
      }
    }
  }

  /// A lesser peak on a neighbour's component is the neighbour's too.
  [[nodiscard]] bool is_foreign(Index pixel) const {
    for (Index peak = basin_[pixel]; peak != kDry; peak = component_[peak]) {
      if (foreign_[peak] || component_[peak] == peak) {
        return foreign_[peak];
      }
    }
    return false;
  }

 private:
  static constexpr Index kDry = -1;
  /// In units of the noise. The level stops here, or the sky would be a thousand components.
  static constexpr double kFloor = 0.5;

  [[nodiscard]] bool stands_out(Index peak, double saddle) const {
    return smooth_->pixels[peak] > ratio_ * saddle + noise_;
  }

  [[nodiscard]] Index top_of(Index peak) const {
    while (component_[peak] != peak) {
      peak = component_[peak];
    }
    return peak;
  }

  void add(Index pixel) {
    const std::vector<float>& height = smooth_->pixels;
    const Index y = pixel / smooth_->width;
    const Index x = pixel % smooth_->width;
    Index uphill = pixel;
    Index top = kDry;
    for (Index row = y - 1; row <= y + 1; ++row) {
      for (Index column = x - 1; column <= x + 1; ++column) {
        const Index near = row * smooth_->width + column;
        if (!smooth_->contains(row, column) || basin_[near] == kDry) {
          continue;
        }
        uphill = uphill == pixel || height[near] > height[uphill] ? near : uphill;
        Index other = top_of(basin_[near]);
        if (top != kDry && other != top) {
          if (top == centre_ || (other != centre_ && height[top] > height[other])) {
            std::swap(top, other);
          }
          component_[top] = other;
          foreign_[top] = other == centre_ && stands_out(top, height[pixel]);
        }
        top = other;
      }
    }
    basin_[pixel] = uphill == pixel || pixel == centre_ ? pixel : basin_[uphill];
  }

  const Image* smooth_;
  Index centre_;
  double noise_;
  double ratio_;
  std::vector<Index> basin_;      ///< The peak that each pixel slopes up to.
  std::vector<Index> component_;  ///< For a peak, the one that ended its component, or itself.
  std::vector<bool> foreign_;
};

}  // namespace

void remove_neighbours(Image& light, const Image& smooth, Index centre, double noise,
                       double ratio) {
  const Flood flood(smooth, centre, noise, ratio);
  const Image before = light;
  for (Index y = 0; y < light.height; ++y) {
    for (Index x = 0; x < light.width; ++x) {
      if (!flood.is_foreign(y * light.width + x)) {
        continue;
      }
      const Index row = 2 * (centre / light.width) - y;
      const Index column = 2 * (centre % light.width) - x;
      if (!light.contains(row, column)) {
        light.at(y, x) = 0;
      } else if (smooth.at(row, column) < smooth.at(y, x)) {
        light.at(y, x) = before.at(row, column);
      }
    }
  }
}

}  // namespace vqmorph
