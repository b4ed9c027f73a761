#pragma once

#include <vector>

#include "io/stamps.hpp"

namespace vqmorph::io {

/// Some whole files, or some galaxies of one.
struct StampShard {
  Range files;
  Range rows;
};

/// Divides the galaxies of `files`, in order, into shards of a few hundred to a few thousand. The
/// division depends on the files alone, so that any number of processes can take it up.
std::vector<StampShard> divide_stamps(const std::vector<Path>& files, const ReadOptions& options);

}  // namespace vqmorph::io
