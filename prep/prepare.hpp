#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/flags.hpp"
#include "base/image.hpp"
#include "base/stamp_shape.hpp"
#include "prep/moments.hpp"
#include "prep/sky.hpp"

namespace vqmorph {

inline constexpr Index kMinImageSide = 8;

struct StampMethod;
/// The centre of the image, less its sky, clipped, and scaled by its peak.
extern const StampMethod kPaperStamps;
/// The galaxy without its neighbours, stretched, and brought to one size and orientation.
extern const StampMethod kContrastStamps;
/// The same, but with the neighbours and half of the flattening kept, through a fisheye lens.
extern const StampMethod kFisheyeStamps;

/// How an image becomes what the network sees. A model keeps the settings that it was trained with.
struct Preprocessing {
  const StampMethod* method = &kPaperStamps;
  double clip_sigma = 1;  ///< Of the paper's stamps.
  /// The steps of the contrast recipe's, which an ablation can leave out.
  bool deblend = true;
  bool stretch = true;
  bool resize = true;
  bool round = true;
};

/// A galaxy's pixels, as they were read.
struct Observation {
  Image image;
  bool boxed = false;  ///< The user chose the image's extent, and all of it is used.
  const StampMethod* prepared_by = nullptr;  ///< If it is already a stamp, and so has no sky.
  std::vector<Image> other_bands{};          ///< On the same pixels. They follow `image`.
};

/// What preparing a galaxy learns of it, so that measuring and drawing it need not start again.
struct Findings {
  AdaptiveMoments moments{};  ///< If the method measures them; in the pixels of the view.
  Flags flags = 0;
  Sky sky{};        ///< As the method estimates it.
  double peak = 1;  ///< The galaxy's, above that sky.
};

struct Prepared : Findings {
  Image view;                       ///< The part of the image that was used, with its holes filled.
  double scale = 1;                 ///< The image's pixels in the side of one of the view's.
  std::optional<Sky> border_sky{};  ///< What measure_sky gives, if the method has called it.
  std::vector<Image> other_views{};  ///< Of the other bands, if the method standardises.
};

/// A way of making stamps: the part of a recipe that comes before the network.
struct StampMethod {
  std::string_view name;  ///< As files record it.
  Prepared (*prepare)(Observation, const Preprocessing&, StampSpan);
  /// Set if the stamps lose their galaxy's size and orientation. They then cannot be measured or
  /// prepared again, and a rotated copy must start from the view, by this function.
  Findings (*standardise)(const Image& view, bool sky_removed, const Preprocessing&, StampSpan,
                          std::span<const Image> other_bands) = nullptr;
  bool fisheye = false;
};

/// Whether the pixels are a finished stamp, and no longer an image of the sky.
inline bool is_standardised(const StampMethod* prepared_by) {
  return prepared_by != nullptr && prepared_by->standardise != nullptr;
}

/// Writes one galaxy's stamp. Throws an UnusableGalaxy if nothing would be left of it.
Prepared prepare_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp);

/// Writes the stamp of a copy of the galaxy that is rotated by `angle`, given its views and its own
/// stamp.
void prepare_rotated(const Prepared& galaxy, const StampMethod* prepared_by,
                     const Preprocessing& settings, double angle, std::span<const float> stamp,
                     StampSpan rotated);

}  // namespace vqmorph
