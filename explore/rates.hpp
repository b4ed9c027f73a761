// How a taught network's answers depend on the truth, at each quality of image.
#pragma once

#include <array>
#include <span>

#include "base/json.hpp"
#include "base/traits.hpp"

namespace vqmorph {

/// What a share of galaxies can be given for.
struct Feature {
  const char* name;
  Trait trait;
  double doubt = 0.5;    ///< One standard deviation of its rates on the sky, in log odds.
  bool in_disc = false;  ///< How well it shows depends on the galaxy's type and inclination too.
};

/// docs/fractions.md says how the doubts were chosen.
inline constexpr std::array kFeatures{Feature{"late", Trait::kLate},
                                      Feature{"edge_on", Trait::kEdgeOn},
                                      Feature{"bar", Trait::kBar, 0.1, true},
                                      Feature{"ring", Trait::kRing, 0.3, true},
                                      Feature{"spiral", Trait::kSpiral, 0.5, true},
                                      Feature{"clumpy", Trait::kClumpy, 0.5, true},
                                      Feature{"merger", Trait::kMerger},
                                      Feature{"disturbed", Trait::kDisturbed}};

/// How often a network finds a feature in simulations that have it, and in those that do not: its
/// true and false positive rates. Each is a logistic regression on the network's own estimates of
/// the resolution and the depth.
class Rates {
 public:
  /// Ways in which the sky may differ from the simulations.
  struct Shift {
    double resolution = 0;  ///< In log10.
    double present = 0;     ///< These two in log odds.
    double absent = 0;
  };
  struct Pair {
    double present;
    double absent;
  };

  /// From what was said of some simulations, and their truths. A truth of NaN is passed over.
  Rates(const Feature& feature, std::span<const Traits> said, std::span<const Traits> truths);
  /// Throws if the record is damaged.
  Rates(const Feature& feature, const Json& record);

  [[nodiscard]] Json record() const;
  [[nodiscard]] Pair of(const Traits& galaxy, const Shift& shift) const;

 private:
  static constexpr int kTerms = 8;
  using Terms = std::array<double, kTerms>;

  [[nodiscard]] Terms terms_of(const Traits& galaxy, double resolution_shift) const;

  Feature feature_;
  std::array<Terms, 2> weights_{};  ///< Where it is absent, and where it is present.
};

}  // namespace vqmorph
