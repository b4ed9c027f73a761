#pragma once

#include "pipeline/encoding/galaxies.hpp"

namespace vqmorph {

/// At most `size` galaxies: those whose ids hash lowest, wherever in the input they are.
struct Sampling {
  Index size = INT64_MAX;
  std::uint64_t seed = 0;
  /// Made and kept too, if the input turns out to have no more than `max_with_extras` galaxies.
  Extras extras{};
  Index max_with_extras = 0;
};

struct Sample : Galaxies {
  Index out_of = 0;         ///< Not counting those known to be unusable.
  bool has_extras = false;  ///< It is then the whole input, in order.
};

/// Throws if an id occurs twice among those kept, or if there is none.
Sample load_sample(const ImageSource& images, const Recipe& recipe, const Sampling& sampling = {},
                   const Observer& observer = {});

/// Throws unless this many stamps fit in memory.
void require_room_for_stamps(Index count, StampShape shape);

}  // namespace vqmorph
