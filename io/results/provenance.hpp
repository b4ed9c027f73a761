#pragma once

#include <cstdint>
#include <string>

namespace vqmorph::io {

/// How an output was made. It leaves out the time, the output's own name and all else that does not
/// decide its contents, so that the same work gives the same bytes.
struct Provenance {
  std::string options = "{}";  ///< JSON, in ASCII.
  std::uint64_t seed = 0;
  std::string model_checksum{};  ///< Empty if there is no model.
};

}  // namespace vqmorph::io
