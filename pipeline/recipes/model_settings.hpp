#pragma once

#include "io/images/sources.hpp"
#include "io/results/json.hpp"
#include "pipeline/recipe.hpp"

namespace vqmorph {

/// How a model was made: all that encoding must repeat, and the rest for the record.
struct ModelSettings {
  Recipe recipe;
  io::ReadOptions reading{};  ///< Those that `stored_options` keeps.
};

/// The options that decide what a stamp shows, and not merely where it is.
io::ReadOptions stored_options(const io::ReadOptions& options);

io::Json as_json(const ModelSettings& settings);

/// A key that the JSON lacks has the value that it has in a plain Recipe, which must therefore do
/// what was done before the key was added. Throws, naming the file, unless it is a valid recipe.
ModelSettings settings_from(const io::Json& stored, const io::Path& path);

/// How stamps that were prepared as `stored` says differ from those wanted; empty if they do not.
std::string preprocessing_changes(const io::Json& stored, const Preprocessing& wanted);

}  // namespace vqmorph
