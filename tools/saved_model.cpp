#include "tools/saved_model.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/tables/catalogue.hpp"
#include "kernels/operations.hpp"
#include "vq/architecture.hpp"

namespace vqmorph {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preprocessing, recipe, clip_sigma, deblend, stretch, resize,
                                   round)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalContrast, field, fine_sigma, broad_sigma, unit, floor,
                                   contrast)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Augmentation, zoom, shear, shift, companions, tone, gain, offset,
                                   noise)
NLOHMANN_JSON_SERIALIZE_ENUM(ModelKind, {{ModelKind::kVqVae, "vqvae"},
                                         {ModelKind::kCae, "cae"},
                                         {ModelKind::kContrastive, "contrastive"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NetworkConfig, model, width, residual_width, residual_blocks,
                                   code_dim, codebook, local_contrast, views, learn_projection)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainConfig, steps, batch, learning_rate, commitment, lambda,
                                   silhouette_start, silhouette_gradient, temperature, ema,
                                   ema_decay, validation, seed, reconstruction_weight, pair_weight,
                                   pair_temperature, augmentation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelSettings, preprocessing, network, training, precision)

namespace {

bool within_limits(const NetworkConfig& network) {
  const auto within = [](Index value, Index low, Index high) {
    return value >= low && value <= high;
  };
  return within(network.width, 2, kMaxWidth) && within(network.residual_width, 1, kMaxWidth) &&
         within(network.residual_blocks, 0, kMaxResidualBlocks) &&
         within(network.code_dim, 1, kMaxWidth) && within(network.codebook, 2, kMaxCodebook) &&
         within(network.views, 1, network.contrastive() ? kMaxViews : 1);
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

Json as_json(const Preprocessing& preprocessing) { return nlohmann::json(preprocessing); }

Json as_json(const ModelSettings& settings) {
  nlohmann::json json = settings;
  json["network"]["optics"] = json["network"]["local_contrast"];
  json["network"].erase("local_contrast");
  json["reading"] = io::as_json(settings.reading);
  return json;
}

ModelSettings settings_from(const Json& json, const io::Path& path) {
  ModelSettings settings;
  try {
    nlohmann::json stored(json);
    stored["network"]["local_contrast"] = json.at("network").at("optics");
    settings = stored;
    settings.reading = io::read_options_from(json.at("reading"));
  } catch (const nlohmann::json::exception& error) {
    fail("{}: the model's settings cannot be read: {}", path.string(), error.what());
  }
  const NetworkConfig& network = settings.network;
  if (settings.preprocessing.recipe != (network.contrastive() ? kContrastRecipe : kPaperRecipe) ||
      !within_limits(network)) {
    fail("{}: this program does not have the model's recipe or network", path.string());
  }
  return settings;
}

SavedModel load_model(const io::Path& path) {
  const io::ModelFile file = io::read_model(path);
  SavedModel model{
      settings_from(Json::parse(file.settings, nullptr, false), path), {}, file.checksum()};
  const NetworkConfig& network = model.settings.network;
  model.weights = initial_weights(network, 0);
  for (NamedArray& array : model.weights) {
    const auto stored = std::ranges::find(file.weights, array.name, &NamedArray::name);
    if (stored == file.weights.end() || stored->shape != array.shape) {
      fail("{}: the model is damaged: {} is missing or misshapen", path.string(), array.name);
    }
    array.values = stored->values;
  }
  return model;
}

}  // namespace vqmorph
