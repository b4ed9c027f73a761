#include "pipeline/model_settings.hpp"

#include "base/error.hpp"
#include "io/tables/catalogue.hpp"

namespace vqmorph {
namespace {

using nlohmann::json;

// The keys are part of the released formats. One may be added, but none renamed.
void for_each_key(auto& preprocessing, const std::string& at, auto visit) {
  visit(at + "/clip_sigma", preprocessing.clip_sigma);
  visit(at + "/deblend", preprocessing.deblend);
  visit(at + "/stretch", preprocessing.stretch);
  visit(at + "/resize", preprocessing.resize);
  visit(at + "/round", preprocessing.round);
}

void for_each_key(auto& recipe, auto visit) {
  auto& network = recipe.network;
  auto& losses = recipe.losses;
  for_each_key(recipe.preprocessing, "/preprocessing", visit);
  visit("/network/stamp/side", network.stamp.side);
  visit("/network/stamp/bands", network.stamp.bands);
  visit("/network/width", network.width);
  visit("/network/residual_width", network.residual_width);
  visit("/network/residual_blocks", network.residual_blocks);
  visit("/network/code_dim", network.code_dim);
  visit("/network/codebook", network.codebook);
  visit("/network/views", network.views);
  visit("/network/learn_projection", network.learn_projection);
  visit("/network/optics/field", network.local_contrast.field);
  visit("/network/optics/fine_sigma", network.local_contrast.fine_sigma);
  visit("/network/optics/broad_sigma", network.local_contrast.broad_sigma);
  visit("/network/optics/unit", network.local_contrast.unit);
  visit("/network/optics/floor", network.local_contrast.floor);
  visit("/network/optics/contrast", network.local_contrast.contrast);
  visit("/training/steps", recipe.schedule.steps);
  visit("/training/batch", recipe.schedule.batch);
  visit("/training/learning_rate", recipe.schedule.learning_rate);
  visit("/training/cosine", recipe.schedule.cosine);
  visit("/training/reconstruction_weight", losses.reconstruction_weight);
  visit("/training/commitment", losses.commitment);
  visit("/training/lambda", losses.lambda);
  visit("/training/silhouette_start", losses.silhouette_start);
  visit("/training/silhouette_gradient", losses.silhouette_gradient);
  visit("/training/temperature", losses.temperature);
  visit("/training/ema", losses.ema);
  visit("/training/ema_decay", losses.ema_decay);
  visit("/training/revive", losses.revive);
  visit("/training/pair_weight", losses.pair_weight);
  visit("/training/pair_temperature", losses.pair_temperature);
  visit("/training/augmentation/zoom", losses.augmentation.zoom);
  visit("/training/augmentation/shear", losses.augmentation.shear);
  visit("/training/augmentation/shift", losses.augmentation.shift);
  visit("/training/augmentation/companions", losses.augmentation.companions);
  visit("/training/augmentation/tone", losses.augmentation.tone);
  visit("/training/augmentation/gain", losses.augmentation.gain);
  visit("/training/augmentation/offset", losses.augmentation.offset);
  visit("/training/augmentation/noise", losses.augmentation.noise);
  visit("/training/validation", recipe.selection.validation);
  visit("/training/keep_last", recipe.selection.keep_last);
  visit("/training/seed", recipe.seed);
  if (network.taught()) {
    visit("/network/backbone_width", network.backbone_width);
    visit("/network/taught_by", recipe.taught_by);
    visit("/training/augmentation/tilt", losses.augmentation.tilt);
  }
  visit("/precision", recipe.precision);
}

auto writer_of(json& all) {
  return
      [&all](const std::string& key, const auto& value) { all[json::json_pointer(key)] = value; };
}

auto reader_of(const json& all) {
  return [&all](const std::string& key, auto& value) {
    value = all.value(json::json_pointer(key), value);
  };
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

io::Json as_json(const Preprocessing& preprocessing) {
  json all{{"recipe", preprocessing.method->name}};
  for_each_key(preprocessing, "", writer_of(all));
  return all;
}

io::Json as_json(const ModelSettings& settings) {
  const Recipe& recipe = settings.recipe;
  json all{{"recipe", recipe.name},
           {"preprocessing", {{"recipe", recipe.preprocessing.method->name}}},
           {"network", {{"model", recipe.network.model->name}}},
           {"reading", io::as_json(settings.reading)}};
  for_each_key(recipe, writer_of(all));
  return all;
}

ModelSettings settings_from(const io::Json& stored, const io::Path& path) {
  try {
    const json all(stored);
    // The first release did not name the recipe. Its stamps did, but for the autoencoder.
    const std::string model = all.at("network").at("model");
    const std::string stamps = all.at("preprocessing").at("recipe");
    ModelSettings settings{recipe_named(all.value("recipe", model == kCae.name ? model : stamps)),
                           io::read_options_from(all.at("reading"))};
    Recipe& recipe = settings.recipe;
    if (model != recipe.network.model->name || stamps != recipe.preprocessing.method->name) {
      fail<InvalidOption>("its {} recipe has other parts", recipe.name);
    }
    for_each_key(recipe, reader_of(all));
    recipe.validate();
    return settings;
  } catch (const json::exception& error) {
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
