#pragma once

#include <string>

#include "io/images/sources.hpp"
#include "io/results/model_file.hpp"
#include "prep/prepare.hpp"
#include "tools/json.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// How a model was made: all that encoding must repeat, and the rest for the record.
struct ModelSettings {
  Preprocessing preprocessing;
  NetworkConfig network;
  TrainConfig training;
  std::string precision;      ///< As asked for: auto or fp32.
  io::ReadOptions reading{};  ///< Those that `stored_options` keeps.
};

/// The options that decide what a stamp shows, and not merely where it is.
io::ReadOptions stored_options(const io::ReadOptions& options);

Json as_json(const Preprocessing& preprocessing);
Json as_json(const ModelSettings& settings);

/// Throws, naming the file, unless they describe a network that this program has.
ModelSettings settings_from(const Json& json, const io::Path& path);

struct SavedModel {
  ModelSettings settings;
  Weights weights;
  std::string checksum;
};

/// Throws unless the file's arrays are those of the network that its settings describe.
SavedModel load_model(const io::Path& path);

}  // namespace vqmorph
