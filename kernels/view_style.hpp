#pragma once

namespace vqmorph {

/// How far a random view may stray from its stamp. Factors are given as natural logarithms, and
/// brightness in units of the galaxy's peak.
struct Augmentation {
  float zoom = 0;
  float shear = 0;       ///< Of the axis ratio.
  float shift = 0;       ///< In half-sides of the stamp.
  float companions = 0;  ///< The peak of the brightest false neighbour.
  float tone = 0;        ///< Of faint light against the peak.
  float gain = 0;
  float offset = 0;  ///< An error in the sky's level.
  float noise = 0;   ///< Its standard deviation.
  /// If not 0, a view is not rotated freely: it keeps the stamp's axes to within this angle.
  float tilt = 0;
};

/// Local contrast normalisation, which every view gets: (fine - broad) / (unit x broad + floor) of
/// two blurs.
struct LocalContrast {
  float field = 1;  ///< The view's width as a share of the stamp's.
  float fine_sigma = 1;
  float broad_sigma = 2;  ///< Both in the view's pixels.
  float unit = 1;
  float floor = 1;
  bool contrast = true;          ///< Or else plain brightness.
  bool with_brightness = false;  ///< As a channel of its own. Neither then fades at the rim.
};

}  // namespace vqmorph
