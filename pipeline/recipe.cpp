#include "pipeline/recipe.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "kernels/operations.hpp"
#include "pipeline/recipes/list.hpp"

namespace vqmorph {
namespace {

/// The deepest network halves a stamp five times.
constexpr Index kSideStep = 32;
constexpr Index kMaxStampBands = 16;

template <auto kPart, auto kMember>
Setting::Field field(Recipe& recipe) {
  return &(recipe.*kPart.*kMember);
}

void require_within(const Setting& setting, double value) {
  if (std::isnan(value) || value < setting.low || value > setting.high) {
    fail<InvalidOption>("`{}` is {}, and must be from {} to {}", setting.name, value, setting.low,
                        setting.high);
  }
}

[[noreturn]] void refuse(const std::string& what, const Recipe& recipe, const auto& applies) {
  std::vector<std::string> others;
  for (const Recipe& other : recipes()) {
    if (applies(other)) {
      others.push_back(other.name);
    }
  }
  fail<InvalidOption>(
      "{} does not apply to the {} recipe{}", what, recipe.name,
      others.empty() ? "" : fmt::format("; it needs `recipe` {}", fmt::join(others, " or ")));
}

}  // namespace

std::span<const Setting> settings() {
  static const std::vector<Setting> kAll{
      {"width", field<&Recipe::network, &NetworkConfig::width>, 2, kMaxWidth,
       "Channels of the hidden layers", true},
      {"codebook", field<&Recipe::network, &NetworkConfig::codebook>, 2, kMaxCodebook,
       "Vectors in the codebook"},
      {"code_dim", field<&Recipe::network, &NetworkConfig::code_dim>, 1, kMaxWidth,
       "Numbers in each vector"},
      {"steps", field<&Recipe::schedule, &Schedule::steps>, 1, 1e7, "Batches to train on", true},
      {"batch", field<&Recipe::schedule, &Schedule::batch>, kMinBatch, kMaxBatch,
       "Galaxies in a batch", true},
      {"learning_rate", field<&Recipe::schedule, &Schedule::learning_rate>, 0, 1e38, "Of Adam",
       true},
      {"validation", field<&Recipe::selection, &Selection::validation>, 0, 0.9,
       "Fraction of galaxies held out", true},
      {"commitment", field<&Recipe::losses, &Losses::commitment>, 0, 1e6,
       "Weight of the commitment loss"},
      {"ema", field<&Recipe::losses, &Losses::ema>, 0, 1,
       "Learn the codebook by moving averages, not Adam"},
      {"ema_decay", field<&Recipe::losses, &Losses::ema_decay>, 0, 0.99999, "Of those averages",
       false, "ema"},
      {"clip_sigma", field<&Recipe::preprocessing, &Preprocessing::clip_sigma>, 0, 100,
       "Pixels under this many sigma of the sky become 0"},
      {"residual_width", field<&Recipe::network, &NetworkConfig::residual_width>, 1, kMaxWidth,
       "Channels inside a residual block"},
      {"residual_blocks", field<&Recipe::network, &NetworkConfig::residual_blocks>, 0,
       kMaxResidualBlocks, "Blocks in each residual stack"},
      {"lambda", field<&Recipe::losses, &Losses::lambda>, 0, 1e6,
       "Weight of the silhouette penalty"},
      {"silhouette_start", field<&Recipe::losses, &Losses::silhouette_start>, 0, 1e7,
       "Steps before the penalty applies"},
      {"silhouette_gradient", field<&Recipe::losses, &Losses::silhouette_gradient>, 0, 1,
       "Let the penalty move the weights too"},
      {"temperature", field<&Recipe::losses, &Losses::temperature>, 1e-6, 1e6,
       "Of that gradient's soft codes", false, "silhouette_gradient"}};
  return kAll;
}

double Setting::value_in(Recipe recipe) const {
  return std::visit([](const auto* value) { return static_cast<double>(*value); }, field(recipe));
}

const std::vector<Recipe>& recipes() {
#define VQ_CALL(name) name(),
  static const std::vector<Recipe> kAll{VQ_EACH_RECIPE(VQ_CALL)};
  return kAll;
}

const Recipe& recipe_named(std::string_view name) {
  const auto found = std::ranges::find(recipes(), name, &Recipe::name);
  if (found == recipes().end()) {
    fail<InvalidOption>("there is no `recipe` called {}", name);
  }
  return *found;
}

void Recipe::set(std::string_view setting, double value) {
  const auto found = std::ranges::find(settings(), setting, &Setting::name);
  if (found == settings().end()) {
    fail<InvalidOption>("a recipe has no setting called {}", setting);
  }
  if (!found->of_every_recipe && !own_settings.contains(found->name)) {
    refuse(fmt::format("`{}`", setting), *this,
           [&](const Recipe& other) { return other.own_settings.contains(found->name); });
  }
  require_within(*found, value);
  std::visit(
      [&]<class T>(T* field) {
        if (*field = static_cast<T>(value); static_cast<double>(*field) != value) {
          fail<InvalidOption>("`{}` is {}, and must be a whole number", setting, value);
        }
      },
      found->field(*this));
  schedule.shrink_batch = schedule.shrink_batch && setting != "batch";
}

void Recipe::leave_out(const std::string& ingredient) {
  if (!ingredients.contains(ingredient)) {
    refuse("`without` " + ingredient, *this,
           [&](const Recipe& other) { return other.ingredients.contains(ingredient); });
  }
  ingredients.at(ingredient)(*this);
}

Recipe RecipeChanges::applied_to(Recipe recipe) const {
  if (!name.empty() && name != recipe.name) {
    recipe = recipe_named(name);
  }
  for (const auto& [setting, value] : settings) {
    recipe.set(setting, value);
  }
  for (const std::string& ingredient : without) {
    recipe.leave_out(ingredient);
  }
  recipe.precision = precision.empty() ? recipe.precision : precision;
  recipe.seed = seed.value_or(recipe.seed);
  recipe.validate();
  return recipe;
}

void Recipe::validate() const {
  for (const Setting& setting : settings()) {
    require_within(setting, setting.value_in(*this));
  }
  if (network.copies() * schedule.batch > kMaxBatch) {
    fail<InvalidOption>("`batch` is at most {} in this recipe, which draws {} views of each galaxy",
                        kMaxBatch / network.copies(), network.copies());
  }
  if (schedule.steps * schedule.batch > kMaxDraws) {
    fail<InvalidOption>("`steps` x `batch` is over the limit of {}", kMaxDraws);
  }
  if (precision != "auto" && precision != "fp32") {
    fail<InvalidOption>("`precision` is {}, and must be auto or fp32", precision);
  }
  const auto [side, bands] = network.stamp;
  if (side < kSideStep || side > kUsualView || side % kSideStep != 0) {
    fail<InvalidOption>("a stamp's side is {}, and must be a multiple of {} up to {}", side,
                        kSideStep, kUsualView);
  }
  if (bands < 1 || bands > kMaxStampBands) {
    fail<InvalidOption>("a stamp has {} bands, and may have from 1 to {}", bands, kMaxStampBands);
  }
  if (network.backbone_width < 1 || network.backbone_width > kMaxBackboneWidth) {
    fail<InvalidOption>("a backbone's width is {}, and must be from 1 to {}",
                        network.backbone_width, kMaxBackboneWidth);
  }
  if (network.local_contrast.with_brightness != network.taught()) {
    fail<InvalidOption>("only a taught network, and every one, sees brightness beside contrast");
  }
  if (const Index most = network.model->sees_views ? kMaxViews : 1;
      network.views < 1 || network.views > most) {
    fail<InvalidOption>("a code is of {} views, and this recipe takes from 1 to {}", network.views,
                        most);
  }
}

}  // namespace vqmorph
