#pragma once

#include <optional>
#include <string>
#include <utility>

#include "io/results/model_file.hpp"
#include "pipeline/codes.hpp"
#include "pipeline/compute.hpp"
#include "pipeline/encoding/galaxies.hpp"
#include "pipeline/recipes/model_settings.hpp"

namespace vqmorph {

struct Engine;
class Engines;

/// The name of the model that comes with the library, and has seen only simulations.
inline constexpr const char* kBuiltin = "builtin";

struct FitOptions {
  Compute compute{};
  Index sample = 0;       ///< The most galaxies to train on; 0 for what the steps need, if it fits.
  Measuring measuring{};  ///< If the galaxies are encoded too.
  /// For a recipe that is taught, the model whose backbone to use. By default it is the builtin.
  io::Path start{};
};

struct EncodeOptions {
  Compute compute{};
  Measuring measuring{};
  std::optional<std::uint64_t> seed{};  ///< Of the rotated copies' angles; by default, the model's.
  /// Encodes a rotated copy of each galaxy too, for the report's check and the uneven method.
  bool rotated = false;
};

/// What a network makes of each galaxy before the quantiser rounds it to a code.
struct Features {
  io::Ids ids;
  std::vector<float> values;  ///< A row for each id.
  std::vector<io::Skipped> skipped{};
  std::vector<Index> skipped_at{};  ///< For each of those, how many rows come before it.

  [[nodiscard]] Index columns() const { return std::ssize(values) / std::ssize(ids); }
};

/// A trained network, with the preprocessing that it needs. A galaxy that cannot be used is left
/// out, and listed as `skipped`.
class Model {
 public:
  static Model fit(const ImageSource& images, const Recipe& recipe = default_recipe(),
                   const FitOptions& options = {}, const Observer& observer = {});
  /// The same, with the images' codes. Where memory allows, each image is read and prepared once.
  static std::pair<Model, Codes> fit_and_encode(const ImageSource& images,
                                                const Recipe& recipe = default_recipe(),
                                                const FitOptions& options = {},
                                                const Observer& observer = {});
  /// From a file, from a run's folder, or "builtin". Throws unless the file's arrays are those of
  /// the network that its settings describe.
  static Model load(const io::Path& place);

  /// The same from a file's contents. `path` is for messages.
  static Model of_file(const io::ModelFile& file, const io::Path& path, io::Table history = {});

  Model(ModelSettings settings, Weights weights, io::Table history = {});

  /// These two read the images with the model's band and box, unless they have their own. The
  /// first call on a device prepares it, and later ones start at once. Threads may share a model.
  [[nodiscard]] Codes encode(const ImageSource& images, const EncodeOptions& options = {},
                             const Observer& observer = {}) const;
  [[nodiscard]] Features embed(const ImageSource& images, const Compute& compute = {},
                               const Observer& observer = {}) const;

  void save(const io::Destination& to) const;

  [[nodiscard]] const ModelSettings& settings() const { return settings_; }
  [[nodiscard]] const Recipe& recipe() const { return settings_.recipe; }
  [[nodiscard]] const Weights& weights() const { return file_.weights; }
  /// Codes and classes record it, and go together only if they have the same.
  [[nodiscard]] const std::string& checksum() const { return checksum_; }
  /// Its settings without its layers, for the headers of its codes.
  [[nodiscard]] const Json& record() const { return record_; }
  [[nodiscard]] const io::ModelFile& file() const { return file_; }
  /// That it was loaded from, if any.
  [[nodiscard]] const io::Path& path() const { return path_; }
  /// A row for each step of training. A loaded model reads it from the history.csv beside it, and
  /// throws if there is none of its own.
  [[nodiscard]] io::Table history() const;

  /// The given options, with the model's band and box where they have none.
  [[nodiscard]] io::ReadOptions reading_for(io::ReadOptions options,
                                            const Observer& observer) const;
  /// A new one, as Engine::open makes it. Throws if the model has no codes.
  [[nodiscard]] std::shared_ptr<Engine> open_engine(const Compute& compute, int turn) const;

 private:
  [[nodiscard]] std::shared_ptr<Engine> borrow_engine(const Compute& compute,
                                                      const Observer& observer) const;

  ModelSettings settings_;
  Json record_;
  io::ModelFile file_;
  std::string checksum_;
  io::Table history_;
  io::Path path_;
  std::shared_ptr<Engines> engines_;  ///< Its copies share them.
};

}  // namespace vqmorph
