#include "cluster/anchor.hpp"

#include "cluster/names.hpp"

namespace vqmorph {
namespace {

// docs/benchmarks.md tests both on copies of one galaxy, each with fresh noise.
constexpr double kMinSpread = 0.35;
constexpr double kMinDistance = 0.2;

double squared_distance(const Traits& a, const Traits& b) {
  double sum = 0;
  for (Index i = 0; i < kShapeTraitCount; ++i) {
    const double difference = a.values.at(i) - b.values.at(i);
    sum += difference * difference;
  }
  return sum;
}

}  // namespace

Bisection split_by_lateness(const OneHot& space, const Members& members,
                            std::span<const Traits> traits) {
  Bisection split{std::vector<float>(space.zeros().size()), {}, {}};
  for (const Index row : members) {
    (early_or_late(traits[row][Trait::kLate]).second ? split.second : split.first).push_back(row);
  }
  if (split.has_two_sides()) {
    split.gain = space.scatter(members) - space.scatter(split.first) - space.scatter(split.second);
  }
  return split;
}

bool varies_beyond_noise(const Members& members, std::span<const Traits> traits) {
  const Traits mean = mean_traits(traits, members);
  double sum = 0;
  for (const Index row : members) {
    sum += squared_distance(traits[row], mean);
  }
  return mean.trusted && sum > kMinSpread * kMinSpread * static_cast<double>(members.size());
}

bool beats_noise(const Bisection& split, std::span<const Traits> traits) {
  return squared_distance(mean_traits(traits, split.first), mean_traits(traits, split.second)) >
         kMinDistance * kMinDistance;
}

}  // namespace vqmorph
