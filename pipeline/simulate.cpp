#include "pipeline/simulate.hpp"

#include <algorithm>

#include "pipeline/training/sample.hpp"
#include "sim/lesson.hpp"

namespace vqmorph {
namespace {

io::Table truth_table(const io::Ids& ids, const std::vector<Mock>& mocks) {
  const auto integers = [&](const char* name, auto property) {
    return io::column_of<io::Integers>(name, mocks,
                                       [=](const Mock& m) { return property(m.scene.galaxy); });
  };
  const auto reals = [&](const char* name, auto property) {
    return io::column_of<io::Reals>(name, mocks,
                                    [=](const Mock& m) { return property(m.scene.galaxy); });
  };
  const auto whether = [&](const char* name, Trait trait) {
    return io::column_of<io::Integers>(name, mocks,
                                       [=](const Mock& m) { return true_traits(m).has(trait); });
  };
  return {
      io::id_column(ids),
      io::column_of<io::Texts>("type", mocks, [](const Mock& m) { return m.scene.galaxy.type; }),
      integers("late", [](const Galaxy& g) { return g.ttype > 0; }),
      integers("ttype", [](const Galaxy& g) { return g.ttype; }),
      whether("bar", Trait::kBar),
      integers("arms", [](const Galaxy& g) { return g.disc.main_arms; }),
      io::column_of<io::Integers>("companions", mocks,
                                  [](const Mock& m) { return m.scene.field.size(); }),
      reals("bulge_to_total", [](const Galaxy& g) { return g.disc.flux > 0 ? g.bulge.flux : 1; }),
      reals("sersic_index", [](const Galaxy& g) { return g.body().index; }),
      reals("radius", [](const Galaxy& g) { return g.body().radius; }),
      reals("axis_ratio", [](const Galaxy& g) { return g.axis_ratio(); }),
      reals("angle", [](const Galaxy& g) { return g.body().angle * 180 / std::numbers::pi; }),
      io::column_of<io::Reals>("seeing", mocks, [](const Mock& m) { return m.conditions.seeing; }),
      whether("edge_on", Trait::kEdgeOn),
      whether("ring", Trait::kRing),
      whether("merger", Trait::kMerger),
      whether("disturbed", Trait::kDisturbed)};
}

}  // namespace

io::ImageArray Simulation::images() const {
  return {pixels, std::ssize(ids), kSimulatedSide, kSimulatedSide, 1, ids};
}

Simulation simulate(Index count, std::uint64_t seed, const Observer& observer) {
  constexpr Index kChunk = 256;
  constexpr StampShape kShape{kSimulatedSide};
  if (count < 1) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is 1", count);
  }
  require_room_for_stamps(count, kShape);
  Simulation result{io::Ids(count), std::vector<float>(count * kShape.count()), {}};
  std::vector<Mock> mocks(count);
  for (Index first = 0; first < count; first += kChunk) {
    observer.report({"simulating", first, count});
    const Index last = std::min(first + kChunk, count);
#pragma omp parallel for schedule(dynamic)
    for (Index i = first; i < last; ++i) {
      Random random(hash_combine(hash_combine(seed, "simulate"), i));
      mocks[i] = bright_mock(random);
      // With the seed in the id, stacks of different seeds can be used together.
      result.ids[i] = fmt::format("sim{}_{:06}", seed, i);
      std::ranges::copy(std::exchange(mocks[i].image, {}).pixels,
                        &result.pixels[i * kShape.count()]);
    }
  }
  result.truth = truth_table(result.ids, mocks);
  return result;
}

}  // namespace vqmorph
