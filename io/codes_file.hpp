#pragma once

#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "io/ids.hpp"
#include "io/stamps.hpp"

namespace vqmorph::io {

inline constexpr int kCodesFormat = 1;

/// Where the images behind a codes file are, and how to read them.
struct Sources {
  std::vector<Path> inputs;
  ReadOptions options;
};

struct CodesFile {
  Ids ids;
  CodeMatrix codes;
  CodeMatrix rotated;  ///< Of a randomly rotated copy of each galaxy; may be empty.
  Index codebook = 0;  ///< 0 if unknown.
  std::string model_checksum;
  Sources sources;
};

/// `home` is the folder in which the file will end up. Each input is recorded both in full and
/// relative to it, so that it is found whether the run moves alone or with its images.
void write_codes(const Path& path, const CodesFile& contents, const Path& home);

/// Also reads the table of Cheng et al.'s scripts: sdss_objid, f0, f1 and so on.
CodesFile read_codes(const Path& path);

}  // namespace vqmorph::io
