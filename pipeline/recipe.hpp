#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "prep/prepare.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The order of every batch of a run is drawn at its start, and this is its longest.
inline constexpr Index kMaxDraws = Index{1} << 28;

/// All that decides what a model learns: its `preprocessing` and `network`, and from TrainConfig
/// its `losses`, `schedule`, `selection` and `seed`. Take one by name, and change what you like.
struct Recipe : TrainConfig {
  std::string name;
  Preprocessing preprocessing;
  NetworkConfig network;
  std::string precision = "auto";  ///< Or fp32: of the activations in training.

  /// Set by training: the checksum of the model whose taught parts this one has.
  std::string taught_by;

  /// Beyond the settings of every recipe, those that mean something to this one.
  std::set<std::string> own_settings;
  /// Its ingredients, and how to leave each out.
  std::map<std::string, void (*)(Recipe&)> ingredients;

  /// These three throw an InvalidOption. `set` takes the name of one of `settings()`.
  void set(std::string_view setting, double value);
  void leave_out(const std::string& ingredient);
  void validate() const;
};

/// The default comes first. recipes/list.hpp names them.
const std::vector<Recipe>& recipes();
inline const Recipe& default_recipe() { return recipes().front(); }
/// Throws an InvalidOption if there is none.
const Recipe& recipe_named(std::string_view name);

/// What a user has said of the recipe. Whatever is empty was not said.
struct RecipeChanges {
  std::string name;
  std::map<std::string, double> settings;
  std::vector<std::string> without;
  std::string precision;
  std::optional<std::uint64_t> seed;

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

  [[nodiscard]] double value_in(Recipe recipe) const;
};

std::span<const Setting> settings();

}  // namespace vqmorph
