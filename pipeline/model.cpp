#include "pipeline/model.hpp"

#include <algorithm>

#include "io/formats/csv.hpp"
#include "io/text.hpp"
#include "pipeline/builtin.hpp"
#include "pipeline/codes_builder.hpp"
#include "pipeline/skipping.hpp"
#include "pipeline/training.hpp"
#include "vq/outline.hpp"

namespace vqmorph {
namespace {

void require_codes(const Recipe& recipe, const io::Path& path) {
  if (!recipe.network.quantised()) {
    fail("{}a model of the {} recipe has no codes", path.empty() ? "" : path.string() + ": ",
         recipe.name);
  }
}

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

Model Model::fit(const ImageSource& images, const Recipe& recipe, const FitOptions& options,
                 const Observer& observer) {
  return Training(images, recipe, options, observer, false).train();
}

std::pair<Model, Codes> Model::fit_and_encode(const ImageSource& images, const Recipe& recipe,
                                              const FitOptions& options, const Observer& observer) {
  require_codes(recipe, "");
  Training training(images, recipe, options, observer, true);
  Model model = training.train();
  std::optional<Codes> codes = training.encode_from_memory(model);
  if (!codes) {
    codes = model.encode(
        images, {.compute = options.compute, .measuring = options.measuring, .rotated = true},
        observer);
  }
  return {std::move(model), std::move(*codes)};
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

std::shared_ptr<Engine> Model::open_engine(const Compute& compute, int turn) const {
  require_codes(recipe(), path_);
  return Engine::open(recipe(), weights(), compute, turn);
}

std::shared_ptr<Engine> Model::borrow_engine(const Compute& compute,
                                             const Observer& observer) const {
  require_codes(recipe(), path_);
  std::shared_ptr<Engine> engine = engines_->borrow(recipe(), weights(), compute);
  announce(engine->device, observer);
  return engine;
}

Codes Model::encode(const ImageSource& images, const EncodeOptions& options,
                    const Observer& observer) const {
  const ScopedThreads threads(options.compute.threads);
  const ImageSource source = images.with_options(reading_for(images.sources().options, observer));
  const std::shared_ptr<Engine> engine = borrow_engine(options.compute, observer);
  observer.report({"encoding"});
  Codes codes = CodesBuilder(*engine, *this, source, options).build(observer);
  require_galaxies(source, codes.ids, codes.skipped);
  codes.drop_unknown_positions();
  observer.warn_of(source.notes());
  name_skipped(observer, codes.skipped);
  return codes;
}

Features Model::embed(const ImageSource& images, const Compute& compute,
                      const Observer& observer) const {
  const ScopedThreads threads(compute.threads);
  const ImageSource source = images.with_options(reading_for(images.sources().options, observer));
  const std::shared_ptr<Engine> engine = borrow_engine(compute, observer);
  observer.report({"embedding"});
  Features features;
  stream_galaxies(source, recipe(),
                  {.consume =
                       [&](const Galaxies& chunk) {
                         CodeMatrix unused;
                         encode_stamps(engine->encoder, chunk, {0, chunk.size()}, unused,
                                       {&features.values, nullptr, nullptr});
                         for (const Index row : chunk.skipped_at) {
                           features.skipped_at.push_back(std::ssize(features.ids) + row);
                         }
                         features.ids.insert(features.ids.end(), chunk.ids.begin(),
                                             chunk.ids.end());
                         features.skipped.insert(features.skipped.end(), chunk.skipped.begin(),
                                                 chunk.skipped.end());
                         observer.report({"embedding", std::ssize(features.ids)});
                       },
                   .batch = &engine->batch,
                   .stamps = Stamps::kResident});
  require_galaxies(source, features.ids, features.skipped);
  observer.warn_of(source.notes());
  name_skipped(observer, features.skipped);
  return features;
}

}  // namespace vqmorph
