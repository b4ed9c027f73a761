#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// Hashes a seed and a counter with the SplitMix64 finaliser.
VQ_HOST_DEVICE constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t x = seed + (counter + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

/// Derives the seed of an independent stream from a name, such as a layer's or a galaxy's.
constexpr std::uint64_t hash_combine(std::uint64_t seed, std::string_view name) {
  for (const char letter : name) {
    seed = hash_combine(seed, static_cast<unsigned char>(letter));
  }
  return seed;
}

/// Random numbers that depend on the seed alone. The distributions of <random> differ between
/// standard libraries, which would change a seeded result from one machine to the next.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return hash_combine(seed_, counter_++); }

  /// In [0, count).
  Index below(Index count) { return static_cast<Index>(bits() % count); }

  /// In [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
  }

  /// Uniform in its logarithm.
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }

  bool chance(double probability) { return uniform() < probability; }

  double angle() { return uniform(0, 2 * std::numbers::pi); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(angle());
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (Index i = std::ssize(items); i > 1; --i) {
      std::swap(items[i - 1], items[below(i)]);
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t counter_ = 0;
};

}  // namespace vqmorph
