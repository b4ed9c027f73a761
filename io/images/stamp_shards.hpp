// Shards have a few hundred to a few thousand galaxies. They depend on the input alone, so that any
// number of processes can take them up.
#pragma once

#include <vector>

#include "io/images/sources.hpp"

namespace vqmorph::io {

/// Some whole files, some galaxies of one, or some rows of a catalogue. By default everything.
struct StampShard {
  Range files;
  Range rows;
};

std::vector<StampShard> divide_files(const std::vector<Path>& files, const ReadOptions& options);

/// Of a catalogue. These shards name no files, since any may need any frame.
std::vector<StampShard> divide_rows(Index rows);

}  // namespace vqmorph::io
