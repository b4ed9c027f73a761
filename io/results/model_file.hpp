#pragma once

#include <string>

#include "base/named_array.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

inline constexpr int kModelFormat = 2;

/// A model, or a checkpoint of its training.
struct ModelFile {
  std::string settings;  ///< JSON.
  Weights weights;

  /// CRC-32 of the settings, then of the arrays' values in the order of their names, in hex.
  [[nodiscard]] std::string checksum() const;
};

void write_model(const Path& path, const ModelFile& model, const std::string& kind = "model");

/// Throws if the file is of another kind, is damaged, or has a newer format.
ModelFile read_model(const Path& path, const std::string& kind = "model");
/// The same, from a file's bytes.
ModelFile parse_model(std::string_view bytes, const Path& name);

}  // namespace vqmorph::io
