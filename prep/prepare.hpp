#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "prep/framing.hpp"
#include "prep/galaxy_batch.hpp"

namespace vqmorph {

/// The centre of the image, less its sky, clipped, and scaled by its peak.
extern const StampMethod kPaperStamps;
/// The galaxy without its neighbours, stretched, and brought to one size and orientation.
extern const StampMethod kContrastStamps;
/// The same, but with the neighbours and half of the flattening kept, through a fisheye lens.
extern const StampMethod kFisheyeStamps;

inline std::array<const StampMethod*, 3> stamp_methods() {
  return {&kFisheyeStamps, &kContrastStamps, &kPaperStamps};
}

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

/// A way of making stamps: the part of a recipe that comes before the network.
struct StampMethod {
  std::string_view name;  ///< As files record it.
  /// Null if the back end's Standardise makes the stamps. They then lose their galaxy's size and
  /// orientation, and cannot be measured or prepared again.
  Prepared (*prepare)(Observation, const Preprocessing&, StampSpan) = nullptr;
  bool fisheye = false;
};

/// Whether the pixels are a finished stamp, and no longer an image of the sky.
inline bool is_standardised(const StampMethod* prepared_by) {
  return prepared_by != nullptr && prepared_by->prepare == nullptr;
}

StampStyle style_of(const Preprocessing& settings);

/// One galaxy on its way to a stamp.
struct StampJob {
  StampSpan stamp{};  ///< With no values, the stamp stays in the batch, if one is made.
  const StampMethod* prepared_by = nullptr;
  Prepared prepared{};
  std::optional<Framing> framing{};   ///< While it waits for the back end.
  std::string fault{};                ///< Why nothing would be left of it, if so.
  Index slot = GalaxyBatch::kNoSlot;  ///< In the batch, if that standardised it.
};

/// All that the host can do before the back end.
StampJob begin_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp);

/// The rest, for jobs whose stamps have this shape. With a side of 0 only the findings are made.
void finish_stamps(GalaxyBatch& batch, std::span<StampJob> jobs, const Preprocessing& settings,
                   StampShape shape);

/// Both, for one galaxy on the CPU. Throws an UnusableGalaxy for its fault.
Prepared prepare_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp);

/// Writes, one after another, the stamps of copies of finished jobs that are rotated by `angles`.
/// A job with a fault keeps its place.
void prepare_rotated(GalaxyBatch& batch, std::span<const StampJob> jobs,
                     const Preprocessing& settings, std::span<const double> angles,
                     std::span<float> rotated);

}  // namespace vqmorph
