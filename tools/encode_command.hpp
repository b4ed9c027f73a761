#pragma once

#include <cstdint>

#include "io/codes_file.hpp"
#include "tools/galaxies.hpp"
#include "tools/saved_model.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// Builds a codes file: each galaxy's code and outline, and the code of a turned copy.
class CodesBuilder {
 public:
  CodesBuilder(Backend& backend, const SavedModel& model, Dtype type, std::uint64_t seed);

  /// Adds these rows of each file, telling `observe` how many galaxies it holds as it goes.
  void add(const io::Sources& sources, Range rows, const std::function<void(Index)>& observe);

  /// Gives the rows added since the last call.
  io::CodesFile take();

 private:
  Encoder encoder_;
  Preprocessing preprocessing_;
  std::uint64_t seed_;
  std::vector<Outline> outlines_;
  io::CodesFile file_;
};

}  // namespace vqmorph
