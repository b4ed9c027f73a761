#pragma once

#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "pipeline/recipe.hpp"
#include "tools/command_line.hpp"

namespace vqmorph {

/// The options that choose a recipe and change it. Only those that the user gives are applied.
class RecipeOptions {
 public:
  /// With no `training`, only the options of preprocessing.
  RecipeOptions(CommandLine& line, bool training) : line_(&line) {
    std::vector<std::string> names;
    for (const Recipe& recipe : recipes()) {
      names.push_back(recipe.name);
      own_settings_.push_back(recipe.own_settings());
    }
    line.app
        .add_option("--recipe", changes_.name,
                    fmt::format("{}, or a YAML file", fmt::join(names, ", ")))
        ->type_name("NAME")
        ->default_str(default_recipe().name);
    if (training) {
      line.choice("--precision", changes_.precision, {"auto", "fp32"},
                  "auto: train on 16-bit activations where they are faster")
          ->default_str("auto");
      line.app.add_option("--without", changes_.without, "Ingredients of the recipe to leave out")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name("NAME,...");
    }
    line.heading("Settings, with each recipe's default");
    for (const Setting& setting : settings()) {
      if (training || setting.name == "clip_sigma") {
        add(setting);
      }
    }
  }

  /// The recipe that is named, or else the one given, with the user's changes.
  [[nodiscard]] Recipe recipe(Recipe recipe) const {
    RecipeChanges changes = changes_;
    changes.seed = line_->seed;
    return changes.applied_to(std::move(recipe));
  }

 private:
  void add(const Setting& setting) {
    std::string defaults;
    for (auto own = own_settings_.begin(); const Recipe& recipe : recipes()) {
      if (own++->contains(setting.name) || setting.of_every_recipe) {
        defaults += fmt::format("{}{} {}", defaults.empty() ? "" : ", ", recipe.name,
                                setting.value_in(recipe));
      }
    }
    const auto keep = [this, &setting](double value) { changes_.settings[setting.name] = value; };
    const std::string flag = flag_of(setting.name);
    Recipe any;
    CLI::Option* option = std::visit(
        [&]<class T>(T* /*field*/) {
          if constexpr (std::is_same_v<T, bool>) {
            return line_->app.add_flag_function(
                flag, [keep](std::int64_t count) { keep(count > 0 ? 1 : 0); }, setting.help);
          } else {
            return line_->app
                .add_option_function<double>(flag, keep,
                                             fmt::format("{} ({})", setting.help, defaults))
                ->transform(within(static_cast<T>(setting.low), static_cast<T>(setting.high)))
                ->type_name(std::is_integral_v<T> ? "N" : "X");
          }
        },
        setting.field(any));
    if (!setting.needs.empty()) {
      option->needs(flag_of(setting.needs));
    }
  }

  CommandLine* line_;
  RecipeChanges changes_;
  std::vector<std::set<std::string>> own_settings_;  ///< Of each built-in recipe.
};

}  // namespace vqmorph
