#pragma once

#include <span>
#include <string>

#include "base/image.hpp"
#include "prep/outline.hpp"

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

/// Writes the kStampPixels numbers of one galaxy. `done` names the recipe that has already been
/// applied to the image, if one has. A missing pixel takes the mean of its valid neighbours. Gives
/// the galaxy's outline if the recipe measures it, and throws the reason if nothing would be left.
Outline prepare_stamp(Image image, std::string_view done, const Preprocessing& settings,
                      std::span<float> stamp);

/// Writes the stamp of a copy of the galaxy that is turned by `angle`. The paper's recipe turns the
/// finished `stamp`. The contrast recipe would undo that, so it starts again from the turned image.
void prepare_turned(Image image, std::string_view done, const Preprocessing& settings, double angle,
                    std::span<const float> stamp, std::span<float> turned);

}  // namespace vqmorph
