// The share of galaxies with a feature, from an imperfect test of it: the Rogan-Gladen estimator.
#pragma once

#include "explore/rates.hpp"

namespace vqmorph {

struct Share {
  double fraction = NAN;
  double low = 0;  ///< These two bound its 95% interval.
  double high = 1;
  double sensitivity = NAN;  ///< The mean of the true less the false positive rate.
};

class Prevalence {
 public:
  /// `labels` is empty, or has for each galaxy 1, 0 or NaN. With labels, the feature is what they
  /// call so. The galaxies must outlive this.
  Prevalence(const Feature& feature, const Rates& rates, std::span<const Traits> galaxies,
             std::span<const double> labels);

  /// Among these rows, all of which are trusted. So many `unknown` others could be of any kind.
  [[nodiscard]] Share among(std::span<const Index> rows, Index unknown) const;

 private:
  struct Estimate {
    double value = 0;
    double variance = 0;
    double sensitivity = 0;
  };
  /// Under one shift of the rates, the estimates among those labelled without and with the feature.
  struct Calibration {
    Rates::Shift shift;
    Estimate without{0};
    Estimate with{1};
  };

  [[nodiscard]] Estimate corrected(std::span<const Index> rows, const Rates::Shift& shift) const;
  [[nodiscard]] Estimate calibrated(std::span<const Index> rows, const Calibration& by) const;

  Trait trait_;
  Rates rates_;
  std::span<const Traits> galaxies_;
  /// With no shift, then with each shift both ways, and last with one that goes one way.
  std::vector<Calibration> calibrations_;
};

}  // namespace vqmorph
