#include "pipeline/recipe.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/traits.hpp"
#include "io/text.hpp"
#include "prep/numbers.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

/// The deepest network halves a stamp five times.
constexpr Index kSideStep = 32;
constexpr Index kMaxStampBands = 16;

struct BuiltinRecipe {
  std::string_view name;
  std::string_view text;
};

constexpr std::array kBuiltinRecipes{
#include "builtin_recipes.inc"
};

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

const Setting& setting_of(const Recipe& recipe, std::string_view name) {
  const auto found = std::ranges::find(settings(), name, &Setting::name);
  if (found == settings().end()) {
    fail<InvalidOption>("a recipe has no setting called {}", name);
  }
  const auto has_it = [&](const Recipe& any) { return any.own_settings().contains(found->name); };
  if (!found->of_every_recipe && !has_it(recipe)) {
    refuse(fmt::format("`{}`", name), recipe, has_it);
  }
  return *found;
}

void set_in(Recipe& recipe, const Setting& setting, double value) {
  require_within(setting, value);
  std::visit(
      [&]<class T>(T* field) {
        if (*field = static_cast<T>(value); static_cast<double>(*field) != value) {
          fail<InvalidOption>("`{}` is {}, and must be a whole number", setting.name, value);
        }
      },
      setting.field(recipe));
  recipe.schedule.shrink_batch = recipe.schedule.shrink_batch && setting.name != "batch";
}

Recipe recipe_called(const std::string& name) {
  if (!recipe_text(name).empty() ||
      (name.find_first_of("./") == std::string::npos && !std::filesystem::is_regular_file(name))) {
    return recipe_named(name);
  }
  return read_recipe(name);
}

void validate_views(const NetworkConfig& network) {
  constexpr Index kViewStep = 8;
  if (network.view_side < 0 || network.view_side > kMaxViewSide ||
      network.view_side % kViewStep != 0) {
    fail<InvalidOption>("'view_side' is {}, and must be a multiple of {} up to {}",
                        network.view_side, kViewStep, kMaxViewSide);
  }
  if (const Index most = network.view_side > 0 ? kMaxViews : 1;
      network.views < 1 || network.views > most) {
    fail<InvalidOption>("a code is of {} views, and this recipe takes from 1 to {}", network.views,
                        most);
  }
  const LocalContrast& optics = network.local_contrast;
  if (std::min({optics.field, optics.fine_sigma, optics.broad_sigma, optics.floor}) < 1e-3F) {
    fail<InvalidOption>("the field, the sigmas and the floor of 'optics' cannot be under 0.001");
  }
}

}  // namespace

std::span<const Setting> settings() {
  static const std::vector<Setting> kAll{
      {"width", field<&Recipe::network, &NetworkConfig::width>, 2, kMaxWidth,
       "Channels of the hidden layers"},
      {"codebook", field<&Recipe::network, &NetworkConfig::codebook>, 2, kMaxCodebook,
       "Vectors in the codebook"},
      {"code_dim", field<&Recipe::network, &NetworkConfig::code_dim>, 1, kMaxWidth,
       "Numbers in each vector"},
      {"steps", field<&Recipe::schedule, &Schedule::steps>, 1, 1e7, "Batches to train on", true},
      {"batch", field<&Recipe::schedule, &Schedule::batch>, kMinBatch, kMaxBatch,
       "Galaxies in a batch", true},
      {"learning_rate", field<&Recipe::schedule, &Schedule::learning_rate>, 0, 1e38, "Of Adam",
       true},
      {"weight_decay", field<&Recipe::schedule, &Schedule::weight_decay>, 0, 100,
       "Of Adam, as in AdamW", true},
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

double Setting::value_in(const Recipe& recipe) const {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is only read.
  return std::visit([](const auto* value) { return static_cast<double>(*value); },
                    field(const_cast<Recipe&>(recipe)));
}

std::string_view recipe_text(std::string_view name) {
  const auto* found = std::ranges::find(kBuiltinRecipes, name, &BuiltinRecipe::name);
  return found == kBuiltinRecipes.end() ? "" : found->text;
}

const std::vector<Recipe>& recipes() {
  static const std::vector<Recipe> kAll = [] {
    std::vector<Recipe> all;
    all.reserve(kBuiltinRecipes.size());
    for (const auto& [name, text] : kBuiltinRecipes) {
      all.push_back(parse_recipe(text, name));
    }
    return all;
  }();
  return kAll;
}

const Recipe& recipe_named(std::string_view name) {
  const auto found = std::ranges::find(recipes(), name, &Recipe::name);
  if (found == recipes().end()) {
    std::vector<std::string> names(recipes().size());
    std::ranges::transform(recipes(), names.begin(), &Recipe::name);
    fail<InvalidOption>("there is no `recipe` called {}; those built in are {}", name,
                        fmt::join(names, ", "));
  }
  return *found;
}

std::set<std::string> Recipe::own_settings() const {
  std::set<std::string> own = Outline(network, *this).settings_read;
  // Some may be named only by layers that are left out, or repeated no times.
  for (const Json& value : network.parts.flatten()) {
    for (const std::string& word :
         io::split(value.is_string() ? value.get<std::string>() : "", " */")) {
      own.insert(word);
    }
  }
  if (!is_standardised(preprocessing.method)) {
    own.insert("clip_sigma");
  }
  return own;
}

void Recipe::set(std::string_view setting, double value) {
  set_in(*this, setting_of(*this, setting), value);
}

void Recipe::leave_out(const std::string& ingredient) {
  if (!ingredients.contains(ingredient)) {
    refuse("`without` " + ingredient, *this,
           [&](const Recipe& other) { return other.ingredients.contains(ingredient); });
  }
  apply(Json(ingredients.at(ingredient)));
}

Recipe RecipeChanges::applied_to(Recipe recipe) const {
  if (!text.empty()) {
    recipe = parse_recipe(text, "recipe");
  } else if (!name.empty() && (name != recipe.name || recipe_text(name).empty())) {
    recipe = recipe_called(name);
  }
  // Between two changes the layers may not fit.
  const Recipe before = recipe;
  for (const auto& [setting, value] : settings) {
    set_in(recipe, setting_of(before, setting), value);
  }
  for (const std::string& ingredient : without) {
    recipe.leave_out(ingredient);
  }
  recipe.precision = precision.empty() ? recipe.precision : precision;
  recipe.seed = seed.value_or(recipe.seed);
  recipe.validate();
  return recipe;
}

void Recipe::require_codes(const io::Path& model) const {
  if (!network.quantised()) {
    fail("{}a model of the {} recipe has no codes", model.empty() ? "" : model.string() + ": ",
         name);
  }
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
  validate_views(network);
  traits_named(network.outputs);
  require_known_numbers(network.numbers, preprocessing);
  if (losses.list.empty()) {
    fail<InvalidOption>("it has no 'losses'");
  }
  require_solvable(network, Outline(network, *this));
}

}  // namespace vqmorph
