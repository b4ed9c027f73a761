#pragma once

#include <span>
#include <string>

#include "base/flags.hpp"
#include "base/image.hpp"
#include "prep/moments.hpp"

namespace vqmorph {

inline constexpr const char* kPaperRecipe = "paper";
inline constexpr const char* kContrastRecipe = "contrast";

/// How an image becomes what the network sees. A model keeps the settings that it was trained with.
struct Preprocessing {
  std::string recipe = kPaperRecipe;
  double clip_sigma = 1;  ///< Of the paper's recipe.
  /// The steps of the contrast recipe, which an ablation can leave out.
  bool deblend = true;
  bool stretch = true;
  bool resize = true;
  bool round = true;
};

/// What preparing a galaxy learns of it.
struct Findings {
  AdaptiveMoments moments{};  ///< If the recipe measures it; in the pixels of the view.
  Flags flags = 0;
};

struct Prepared : Findings {
  Image view;        ///< The part of the image that was used, with its holes filled.
  double scale = 1;  ///< The image's pixels in the side of one of the view's.
};

/// Writes the kStampPixels numbers of one galaxy. `done` names the recipe that has already been
/// applied to the image, if one has. With `boxed` the user chose the image's extent, and all of it
/// is used. Throws the reason if nothing would be left.
Prepared prepare_stamp(Image image, std::string_view done, const Preprocessing& settings,
                       std::span<float> stamp, bool boxed = false);

/// Writes the stamp of a copy of the galaxy that is rotated by `angle`. The paper's recipe turns
/// the finished `stamp`. The contrast recipe would undo that, so it starts again from the rotated
/// view.
void prepare_rotated(const Image& view, std::string_view done, const Preprocessing& settings,
                     double angle, std::span<const float> stamp, std::span<float> rotated);

}  // namespace vqmorph
