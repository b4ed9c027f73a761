#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "io/files.hpp"
#include "prep/prepare.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The order of every batch of a run is drawn at its start, and this is its longest.
inline constexpr Index kMaxDraws = Index{1} << 28;

/// All that decides what a model learns: its `preprocessing` and `network`, and from TrainConfig
/// its `losses`, `schedule`, `selection` and `seed`. Take one by name or from a file, and change
/// what you like.
struct Recipe : TrainConfig {
  std::string name;
  Preprocessing preprocessing;
  NetworkConfig network;
  std::string precision = "auto";  ///< Or fp32: of the activations in training.

  /// Set by training: the checksum of the model whose taught parts this one has.
  std::string taught_by;
  /// Set by teaching: for each feature, its Rates.
  Json rates = Json::object();

  /// Under each ingredient's name, the keys that leave it out.
  Json ingredients = Json::object();

  /// These throw an InvalidOption. `set` takes the name of one of `settings()`, and `apply` some of
  /// the keys of a recipe's file.
  void set(std::string_view setting, double value);
  void apply(const Json& keys);
  void leave_out(const std::string& ingredient);
  void validate() const;
  /// Throws, naming the model's file if there is one, unless it has a quantiser.
  void require_codes(const io::Path& model = {}) const;
  /// Beyond the settings of every recipe, those that mean something to this one.
  [[nodiscard]] std::set<std::string> own_settings() const;
};

/// The built-in ones, which are the files in recipes/. The default comes first.
const std::vector<Recipe>& recipes();
inline const Recipe& default_recipe() { return recipes().front(); }
/// Throws an InvalidOption if there is none.
const Recipe& recipe_named(std::string_view name);

/// The file of a built-in recipe. Empty if there is none of that name.
std::string_view recipe_text(std::string_view name);

/// From YAML or JSON, as docs/research.md lays down. These throw an InvalidOption, with the file's
/// name, the layer and the cause, unless it is a valid recipe.
Recipe parse_recipe(std::string_view text, const io::Path& name);
Recipe read_recipe(const io::Path& path);

/// With the keys of a recipe's file.
Json as_json(const Recipe& recipe);
Json as_json(const Preprocessing& preprocessing);

/// What a user has said of the recipe. Whatever is empty was not said.
struct RecipeChanges {
  std::string name{};  ///< Of a built-in recipe, or of a file.
  std::string text{};  ///< Or else a file's contents.
  std::map<std::string, double> settings{};
  std::vector<std::string> without{};
  std::string precision{};
  std::optional<std::uint64_t> seed{};

  /// The recipe that is named, or else the one given, with these changes. Throws unless it is
  /// valid.
  [[nodiscard]] Recipe applied_to(Recipe recipe) const;
};

/// A number or a switch of a recipe that users can set by name.
struct Setting {
  using Field = std::variant<Index*, double*, bool*>;

  std::string name;
  Field (*field)(Recipe&);
  double low;
  double high;
  std::string help;
  bool of_every_recipe = false;
  std::string needs{};  ///< The switch without which it does nothing.

  [[nodiscard]] double value_in(const Recipe& recipe) const;
};

std::span<const Setting> settings();

}  // namespace vqmorph
