#include "cluster/sparse/forest.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace vqmorph::sparse {

Forest::Forest(const CodeMatrix& codes, bool ward)
    : ward_(ward), words_(codes), sizes_(codes.rows(), 1), own_sums_(codes.rows()) {
  const std::vector<std::uint64_t> packed = words_.pack(codes);
  members_.reserve(galaxies());
  for (Name galaxy = 0; galaxy < galaxies(); ++galaxy) {
    const auto first = packed.begin() + galaxy * words_.width();
    members_.emplace_back(first, first + words_.width());
    places_.push_back({galaxy, 0});
  }
}

std::vector<Name> Forest::names() const {
  std::vector<Name> names;
  for (Name name = 0; name < galaxies(); ++name) {
    if (sizes_[name] > 0) {
      names.push_back(name);
    }
  }
  return names;
}

Forest::Place Forest::find(Name cluster) {
  // Threads may do this at once, since whatever one of them stores is true.
  const auto place_of = [&](Name name) { return std::atomic_ref(places_[name]); };
  Place place = place_of(cluster).load(std::memory_order_relaxed);
  while (sizes_[place.cluster] == 0) {
    const Place above = place_of(place.cluster).load(std::memory_order_relaxed);
    place = {above.cluster, place.offset + above.offset};
    place_of(cluster).store(place, std::memory_order_relaxed);
  }
  return place;
}

void Forest::merge(Name a, Name b, std::int64_t sum) {
  const Name kept = std::min(a, b);
  const Name absorbed = std::max(a, b);
  joins_.push_back({kept, absorbed, height(a, b, sum)});
  places_[absorbed] = {kept, sizes_[kept]};
  sizes_[kept] += std::exchange(sizes_[absorbed], 0);
  own_sums_[kept] += own_sums_[absorbed] + 2 * sum;
  const std::vector<std::uint64_t> moved = std::exchange(members_[absorbed], {});
  members_[kept].insert(members_[kept].end(), moved.begin(), moved.end());
}

}  // namespace vqmorph::sparse
