#include "pipeline/recipes/model_settings.hpp"

#include "base/error.hpp"
#include "io/tables/catalogue.hpp"

namespace vqmorph {
namespace {

/// Format 1 stored no layers or losses. They are those of the built-in recipe that it names.
Recipe recipe_of_format_1(const Json& stored) {
  // The first release did not name the recipe. Its stamps did, but for the autoencoder.
  const std::string model = stored.at("network").at("model");
  const std::string stamps = stored.at("preprocessing").at("recipe");
  return recipe_named(stored.value("recipe", model == "cae" ? model : stamps));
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
