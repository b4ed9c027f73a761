#pragma once

#include <string>

#include "io/model_file.hpp"
#include "prep/prepare.hpp"
#include "tools/json.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// How a model was made: all that encoding must repeat, and the rest for the record.
struct ModelSettings {
  Preprocessing preprocessing;
  NetworkConfig network;
  TrainConfig training;
  std::string precision;  ///< As asked for: auto or fp32.
};

Json as_json(const ModelSettings& settings);

struct SavedModel {
  ModelSettings settings;
  Weights weights;
  std::string checksum;
};

/// Throws unless the file's arrays are those of the network that its settings describe.
SavedModel load_model(const io::Path& path);

}  // namespace vqmorph
