#pragma once

#include "io/results/codes_file.hpp"
#include "tools/commands.hpp"
#include "tools/galaxies.hpp"
#include "tools/saved_model.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// Makes the rows of a codes file: each galaxy's code, flags and structure, and a rotated copy's
/// code.
class CodesBuilder {
 public:
  CodesBuilder(Backend& backend, const SavedModel& model, io::Provenance provenance,
               Measuring measuring);

  /// Adds to `skipped` the galaxies that get no row.
  io::CodesFile build(const io::StampReader& reader, io::StampShard shard,
                      std::vector<io::Skipped>& skipped);

 private:
  Encoder encoder_;
  Preprocessing preprocessing_;
  Index codebook_;
  io::Provenance provenance_;
  Measuring measuring_;
};

}  // namespace vqmorph
