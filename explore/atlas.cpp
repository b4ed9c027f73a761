#include "explore/atlas.hpp"

#include <cmath>

#include "explore/best_rows.hpp"
#include "explore/nearest_neighbours.hpp"
#include "explore/principal_axes.hpp"

namespace vqmorph {
namespace {

/// Under this, a squared distance is the rounding of zero.
constexpr float kSame = 1e-4F;

/// A galaxy of the sample must not count as its own neighbour.
io::Reals distances_to(const Descriptors& sample, const Descriptors& galaxies) {
  // More than a rare type has members, or they would make each other usual.
  const Index count = std::clamp<Index>(sample.rows() / 4, 1, 20);
  io::Reals distances(galaxies.rows());
  for_nearest(sample, galaxies, count + 1, [&](Index row, std::span<const NearNeighbour> near) {
    near = near.subspan(near.front().squared_distance < kSame ? 1 : 0);
    for (const NearNeighbour& other : near.first(std::min(count, std::ssize(near)))) {
      distances[row] += std::sqrt(other.squared_distance) / static_cast<float>(count);
    }
  });
  return distances;
}

/// Describes a part at a time, so that the descriptors of all are never held.
void for_parts(const io::CodesFile& galaxies, const auto& visit) {
  constexpr Index kPart = 1 << 15;
  for (Index first = 0; first < galaxies.codes.rows(); first += kPart) {
    visit(galaxies.slice({first, first + kPart}), first);
  }
}

}  // namespace

Atlas Atlas::fit(const io::CodesFile& galaxies) {
  const io::CodesFile chosen = TrustedSample::of(galaxies);
  Atlas atlas{DescriptorSpace::fit(chosen, false), {}, {}};
  atlas.sample = atlas.space.describe(chosen);
  atlas.map_axes = principal_axes(atlas.sample.values, atlas.sample.length, 2);
  io::Reals distances = distances_to(atlas.sample, atlas.sample);
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  atlas.usual_distance = *median > std::sqrt(kSame) ? static_cast<float>(*median) : 1;
  return atlas;
}

io::Reals Atlas::anomaly(const io::CodesFile& galaxies, const Descriptors& described) const {
  const auto* artefact = io::find_cells<io::Reals>(galaxies.measurements, "p_artefact");
  const auto* unclear = io::find_cells<io::Reals>(galaxies.measurements, "p_unclear");
  io::Reals scores = distances_to(sample, described);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const double spoiled =
        artefact != nullptr && unclear != nullptr ? (*artefact)[row] + (*unclear)[row] : 0;
    scores[row] *= (spoiled > 0 ? std::max(1 - spoiled, 0.0) : 1) / usual_distance;
  }
  return scores;
}

Places Atlas::principal_components(const Descriptors& described) const {
  const auto along = [&](Index axis) {
    const std::vector<float> products =
        described.along(std::span(map_axes).subspan(axis * sample.length, sample.length));
    return io::Reals(products.begin(), products.end());
  };
  return {along(0), along(1)};
}

Places Atlas::lay_out(const io::CodesFile& galaxies, const Layout& layout) const {
  constexpr Index kAnchors = 3000;
  constexpr Index kNeighbours = 6;
  const Descriptors anchors = space.describe(TrustedSample::of(galaxies, kAnchors));
  const std::vector<float> plane = layout(anchors);
  if (std::ssize(plane) != 2 * anchors.rows()) {
    fail("the map's layout gave {} numbers for {} galaxies", plane.size(), anchors.rows());
  }
  const auto [low, high] = std::ranges::minmax(plane);
  const double reach = std::max(0.05 * (high - low), 1e-9);
  Places places{io::Reals(galaxies.ids.size()), io::Reals(galaxies.ids.size())};
  for_parts(galaxies, [&](const io::CodesFile& part, Index first) {
    const auto place = [&](Index row, std::span<const NearNeighbour> near) {
      const float* nearest = &plane[2 * Index{near.front().row}];
      double x = 0;
      double y = 0;
      double total = 0;
      for (const auto& [squared_distance, anchor] : near) {
        // A neighbour on another island of the map would pull the galaxy into the sea between.
        const float* at = &plane[2 * Index{anchor}];
        const double apart = std::hypot(at[0] - nearest[0], at[1] - nearest[1]) / reach;
        const double weight = std::exp(-apart * apart) / std::pow(squared_distance + kSame, 2);
        x += weight * at[0];
        y += weight * at[1];
        total += weight;
      }
      places.x[first + row] = x / total;
      places.y[first + row] = y / total;
    };
    for_nearest(anchors, space.describe(part), kNeighbours, place);
  });
  return places;
}

io::Table Atlas::columns(const io::CodesFile& galaxies) const {
  io::Table table{{"anomaly", io::Reals()}, {"map_x", io::Reals()}, {"map_y", io::Reals()}};
  for_parts(galaxies, [&](const io::CodesFile& part, Index /*first*/) {
    const Descriptors described = space.describe(part);
    auto [x, y] = principal_components(described);
    table[0].append({"", anomaly(part, described)});
    table[1].append({"", std::move(x)});
    table[2].append({"", std::move(y)});
  });
  return table;
}

std::vector<Index> strangest_rows(const io::CodesFile& galaxies, std::span<const double> anomaly,
                                  bool flagged, Index count) {
  const std::vector<bool> untrusted = untrusted_in(galaxies);
  io::Reals keys(anomaly.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = untrusted[row] == flagged ? -anomaly[row] : NAN;
  }
  return lowest_rows(keys, galaxies.ids, count);
}

}  // namespace vqmorph
