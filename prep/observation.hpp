// A galaxy before and after it is prepared.
#pragma once

#include <optional>
#include <vector>

#include "base/findings.hpp"
#include "base/image.hpp"

namespace vqmorph {

inline constexpr Index kMinImageSide = 8;

struct StampMethod;

/// A galaxy's pixels, as they were read.
struct Observation {
  Image image;
  bool boxed = false;  ///< The user chose the image's extent, and all of it is used.
  const StampMethod* prepared_by = nullptr;  ///< If it is already a stamp, and so has no sky.
  std::vector<Image> other_bands{};          ///< On the same pixels. They follow `image`.
};

struct Prepared : Findings {
  Image view;                       ///< The part of the image that was used, with its holes filled.
  double scale = 1;                 ///< The image's pixels in the side of one of the view's.
  std::optional<Sky> border_sky{};  ///< What measure_sky gives, if the method has called it.
  std::vector<Image> other_views{};  ///< Of the other bands, if the method standardises.
  Range rows{};                      ///< These two are the image's pixels that the view shows.
  Range columns{};
};

}  // namespace vqmorph
