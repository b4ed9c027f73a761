#include "pipeline/simulate.hpp"

#include <algorithm>

#include "pipeline/sample.hpp"
#include "sim/observe.hpp"

namespace vqmorph {
namespace {

struct Truth {
  Galaxy galaxy;
  Conditions conditions;

  /// The component that sets the galaxy's size and shape.
  [[nodiscard]] const Sersic& body() const {
    return galaxy.disc.flux > 0 ? galaxy.disc : galaxy.bulge;
  }
};

io::Table truth_table(const io::Ids& ids, const std::vector<Truth>& truths) {
  const auto integers = [&](const char* name, auto property) {
    return io::column_of<io::Integers>(name, truths, property);
  };
  const auto reals = [&](const char* name, auto property) {
    return io::column_of<io::Reals>(name, truths, property);
  };
  return {io::id_column(ids),
          io::column_of<io::Texts>("type", truths, [](const Truth& t) { return t.galaxy.type; }),
          integers("late", [](const Truth& t) { return t.galaxy.ttype > 0; }),
          integers("ttype", [](const Truth& t) { return t.galaxy.ttype; }),
          integers("bar", [](const Truth& t) { return t.galaxy.bar.flux > 0; }),
          integers("arms", [](const Truth& t) { return t.galaxy.arms.count; }),
          integers("companions", [](const Truth& t) { return t.galaxy.companions.size(); }),
          reals("bulge_to_total", [](const Truth& t) { return t.galaxy.bulge.flux; }),
          reals("sersic_index", [](const Truth& t) { return t.body().index; }),
          reals("radius", [](const Truth& t) { return t.body().radius; }),
          reals("axis_ratio", [](const Truth& t) { return t.body().axis_ratio; }),
          reals("angle", [](const Truth& t) { return t.body().angle * 180 / std::numbers::pi; }),
          reals("seeing", [](const Truth& t) { return t.conditions.seeing; })};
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
  std::vector<Truth> truths(count);
  for (Index first = 0; first < count; first += kChunk) {
    observer.report({"simulating", first, count});
    const Index last = std::min(first + kChunk, count);
#pragma omp parallel for schedule(dynamic)
    for (Index i = first; i < last; ++i) {
      Random random(hash_combine(hash_combine(seed, "simulate"), i));
      truths[i] = {draw_galaxy(random), draw_conditions(random)};
      // With the seed in the id, stacks of different seeds can be used together.
      result.ids[i] = fmt::format("sim{}_{:06}", seed, i);
      std::ranges::copy(observe(truths[i].galaxy, truths[i].conditions, random).pixels,
                        &result.pixels[i * kShape.count()]);
    }
  }
  result.truth = truth_table(result.ids, truths);
  return result;
}

}  // namespace vqmorph
