#include "pipeline/recipes/model_settings.hpp"

#include "base/error.hpp"
#include "io/formats/yaml.hpp"
#include "io/tables/catalogue.hpp"

namespace vqmorph {
namespace {

constexpr const char* kTaughtPartsOfFormat1 = R"(
network:
  numbers: []
  outputs: [p_late, p_edge_on, p_bar, p_ring, p_merger, p_disturbed, p_spiral, p_irregular, disc,
            p_dust_lane, stage, bulge, flattening, open_arms, p_artefact, p_unclear]
  backbone:
    initialiser: he
    layers:
    - {name: down1, type: conv, channels: backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: down2, type: conv, channels: 2*backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: mix2, type: conv, channels: 3*backbone_width, kernel: 3, activation: relu}
    - {name: down3, type: conv, channels: 4*backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: mix3, type: conv, channels: 4*backbone_width, kernel: 3, activation: relu}
    - {name: down4, type: conv, channels: 6*backbone_width, kernel: 4, stride: 2, activation: relu}
    - {name: features, type: dense, channels: 12*backbone_width, activation: relu}
    - {name: views, type: mean_of_views}
)";

/// Format 1 stored no layers or losses. They are those of the built-in recipe that it names.
Recipe recipe_of_format_1(const Json& stored) {
  // The first release did not name the recipe. Its stamps did, but for the autoencoder.
  const std::string model = stored.at("network").at("model");
  const std::string stamps = stored.at("preprocessing").at("recipe");
  Recipe recipe = recipe_named(stored.value("recipe", model == "cae" ? model : stamps));
  if (recipe.network.taught()) {
    recipe.apply(io::parse_yaml(kTaughtPartsOfFormat1));
  }
  return recipe;
}

}  // namespace

io::ReadOptions stored_options(const io::ReadOptions& options) {
  const double radii = options.box_radii > 0 ? options.box_radii : io::Catalogue::kUsualBoxRadii;
  return {.hdu = options.hdu,
          .band = options.band,
          .dataset = options.dataset,
          .box = options.box,
          .box_radii = options.radius_column.empty() ? 0 : radii};
}

io::Json as_json(const ModelSettings& settings) {
  Json all = as_json(settings.recipe);
  all["reading"] = io::as_json(settings.reading);
  return all;
}

ModelSettings settings_from(const io::Json& stored, const io::Path& path) {
  try {
    ModelSettings settings{
        stored.at("network").contains("encoder") ? Recipe() : recipe_of_format_1(stored),
        io::read_options_from(stored.at("reading"))};
    settings.recipe.apply(stored);
    settings.recipe.validate();
    return settings;
  } catch (const Json::exception& error) {
    fail("{}: the model's settings cannot be read: {}", path.string(), error.what());
  } catch (const InvalidOption& error) {
    fail("{}: this program does not have the model's recipe or network: {}", path.string(),
         error.what());
  }
}

std::string preprocessing_changes(const io::Json& stored, const Preprocessing& wanted) {
  io::Json whole = as_json(Preprocessing());
  whole.merge_patch(stored);
  return io::differences(whole, as_json(wanted));
}

}  // namespace vqmorph
