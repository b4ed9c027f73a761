#include "pipeline/model.hpp"

#include <algorithm>

#include "io/formats/csv.hpp"
#include "io/text.hpp"
#include "pipeline/encoding/engine.hpp"
#include "pipeline/recipes/builtin.hpp"
#include "vq/outline.hpp"

namespace vqmorph {
namespace {

io::Table read_history(const io::Path& path) {
  io::Table table;
  io::parse_csv(io::read_file(path), ',', [&](const io::Texts& cells) {
    const bool header = table.empty();
    for (std::size_t i = 0; i < (header ? cells.size() : table.size()); ++i) {
      if (header) {
        table.push_back({cells[i], io::Reals()});
      } else {
        std::get<io::Reals>(table[i].values)
            .push_back(io::parse_number<double>(i < cells.size() ? cells[i] : "").value_or(NAN));
      }
    }
  });
  if (table.empty() || table.front().name != "step") {
    fail("{}: not a history of training", path.string());
  }
  return table;
}

}  // namespace

Model::Model(ModelSettings settings, Weights weights, io::Table history)
    : settings_(std::move(settings)),
      record_(as_json(settings_)),
      file_{io::as_ascii(record_), std::move(weights)},
      checksum_(file_.checksum()),
      history_(std::move(history)),
      engines_(std::make_shared<Engines>()) {
  for (const char* part : kParts) {
    record_["network"].erase(part);
  }
  record_.erase("ingredients");
}

Model Model::load(const io::Path& place) {
  const io::Path path = io::file_in(place, "model.h5");
  const bool builtin = place == kBuiltin && !std::filesystem::is_regular_file(path);
  Model model =
      of_file(builtin ? io::parse_model(builtin_model_bytes(), place) : io::read_model(path), path);
  model.path_ = builtin ? "" : path;
  return model;
}

Model Model::of_file(const io::ModelFile& file, const io::Path& path, io::Table history) {
  ModelSettings settings = settings_from(io::Json::parse(file.settings, nullptr, false), path);
  Weights weights;
  for (const Declaration& array : Outline(settings.recipe.network).parameters) {
    const auto stored = std::ranges::find(file.weights, array.name, &NamedArray::name);
    if (stored == file.weights.end() || stored->shape != array.shape) {
      fail("{}: the model is damaged: {} is missing or misshapen", path.string(), array.name);
    }
    weights.push_back(*stored);
  }
  Model model(std::move(settings), std::move(weights), std::move(history));
  // The checksum covers the settings as they were written, and must outlast any new key.
  model.file_.settings = file.settings;
  model.checksum_ = file.checksum();
  return model;
}

void Model::save(const io::Destination& to) const {
  io::Outputs::write_one(to, [&](const io::Path& path) { io::write_model(path, file_); });
}

io::Table Model::history() const {
  if (path_.empty()) {
    return history_;
  }
  const io::Path folder = path_.parent_path();
  const io::Json summary = io::Json::parse(io::read_file(folder / "summary.json"), nullptr, false);
  if (!summary.is_object() || summary.value("model_checksum", io::Json()) != checksum_) {
    fail("{} holds another run's history", folder.string());
  }
  return read_history(folder / "history.csv");
}

io::ReadOptions Model::reading_for(io::ReadOptions options, const Observer& observer) const {
  const io::ReadOptions& trained = settings_.reading;
  options.usual_band = trained.band;
  if (!options.radius_column.empty()) {
    options.box_radii = options.box_radii > 0 ? options.box_radii : trained.box_radii;
  } else if (options.box == 0 && trained.box_radii > 0) {
    fail(
        "the model's stamps were sized by their radii; give `catalogue` and `radius_column`, or "
        "`box`");
  } else if (options.box == 0) {
    options.box = trained.box;
  }
  io::ReadOptions now = stored_options(options);
  now.band = now.band.empty() ? trained.band : now.band;
  if (now != trained) {
    // A model that was trained with no such options, as the builtin was, suits any.
    observer.note("{}the model was trained with {}",
                  trained == io::ReadOptions() ? "" : "warning: ",
                  io::differences(io::as_json(trained), io::as_json(now)));
  }
  return options;
}

}  // namespace vqmorph
