// Comparing the encodings of two devices, for the conformance suite and bench/encode_race.
#pragma once

#include "pipeline/model.hpp"
#include "sim/observe.hpp"
#include "sim/scene.hpp"

namespace vqmorph::test {

/// A cutout as a survey serves it: a galaxy of any size among others, with plenty of sky.
inline Image simulated_cutout(Index side, std::uint64_t seed) {
  Random random(seed);
  const double radius = random.log_uniform(4, static_cast<double>(side) / 9 + 1);
  const Scene scene = draw_scene(random, radius, side);
  return observe(render(scene, side), {2.5, 3000 * radius * radius, 200}, random);
}

/// How far two encodings of the same galaxies are apart. Each is a share.
struct Disagreement {
  double positions = 0;      ///< Of the codes, that differ.
  double flags = 0;          ///< Of the galaxies, whose flags do.
  double probabilities = 0;  ///< Of the probabilities, that differ by over 0.01.
  double measurements = 0;   ///< Of the structural measurements, that differ by over 2% and 0.005.

  Disagreement(const Codes& found, const Codes& expected) {
    if (found.ids != expected.ids) {
      fail("the two encodings have other galaxies");
    }
    positions = share_of(found.codes.values, expected.codes.values, std::not_equal_to());
    double columns = 0;
    for (std::size_t i = 0; i < expected.measurements.size(); ++i) {
      const io::Column& ours = found.measurements.at(i);
      const io::Column& theirs = expected.measurements[i];
      const auto share_beyond = [&](double part, double least) {
        return share_of(std::get<io::Reals>(ours.values), std::get<io::Reals>(theirs.values),
                        [=](double a, double b) {
                          return std::isnan(a) != std::isnan(b) ||
                                 std::abs(a - b) > part * std::abs(b) + least;
                        });
      };
      if (theirs.name == "flags") {
        flags = std::visit(
            [&]<class Cells>(const Cells& cells) {
              return share_of(cells, std::get<Cells>(theirs.values), std::not_equal_to());
            },
            ours.values);
      } else if (theirs.name.starts_with("p_")) {
        probabilities += share_beyond(0, 0.01);
        ++columns;
      } else if (std::ranges::count(kQuantities, theirs.name, &Quantity::name) > 0) {
        measurements += share_beyond(0.02, 0.005) / kQuantities.size();
      }
    }
    probabilities /= std::max(columns, 1.0);
  }

  /// Rounding can tip a threshold, or end a search a step sooner, for the odd galaxy.
  [[nodiscard]] bool is_rounding() const {
    return positions < 0.005 && flags < 0.005 && probabilities < 0.005 && measurements < 0.01;
  }

  [[nodiscard]] std::string describe() const {
    return fmt::format(
        "{:.3f}% of the codes' positions differ, {:.3f}% of the flags, {:.3f}% of the "
        "probabilities "
        "and {:.3f}% of the measurements",
        100 * positions, 100 * flags, 100 * probabilities, 100 * measurements);
  }

 private:
  static double share_of(const auto& found, const auto& expected, auto differ) {
    double count = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      count += differ(found.at(i), expected[i]) ? 1 : 0;
    }
    return count / static_cast<double>(expected.size());
  }
};

}  // namespace vqmorph::test
