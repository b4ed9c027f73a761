#pragma once

#include <cstdint>

#include "io/codes_file.hpp"
#include "tools/galaxies.hpp"
#include "tools/saved_model.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// Builds a codes file: each galaxy's code, and that of a copy turned by an angle that depends on
/// the seed and its id alone.
class CodesBuilder {
 public:
  CodesBuilder(Backend& backend, const SavedModel& model, Dtype type, std::uint64_t seed);

  void add(std::span<const std::string> ids, std::span<const float> stamps);

  /// Gives the rows added since the last call.
  io::CodesFile take();

 private:
  Encoder encoder_;
  std::uint64_t seed_;
  io::CodesFile file_;
};

}  // namespace vqmorph
