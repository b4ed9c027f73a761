#include <omp.h>

#include <cmath>

#include "base/error.hpp"
#include "io/csv.hpp"
#include "io/outputs.hpp"
#include "nn/weights.hpp"
#include "tools/device.hpp"
#include "tools/encode_command.hpp"
#include "vq/self_check.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

io::Table history_table(const std::vector<HistoryRow>& history) {
  const auto reals = [&](const char* name, float StepRecord::* field) {
    return io::column_of<io::Reals>(name, history,
                                    [=](const HistoryRow& row) { return row.record.*field; });
  };
  return {io::counting_column("step", std::ssize(history)),
          io::column_of<io::Reals>("loss", history, &HistoryRow::loss),
          reals("mse", &StepRecord::error),
          reals("latent_mse", &StepRecord::latent_error),
          reals("silhouette", &StepRecord::silhouette),
          reals("perplexity", &StepRecord::perplexity),
          io::column_of<io::Integers>("codes_used", history,
                                      [](const HistoryRow& row) { return row.record.codes_used; }),
          io::column_of<io::Reals>("validation_mse", history, [](const HistoryRow& row) {
            return row.validation_mse.value_or(NAN);
          })};
}

TrainResult train(Backend& backend, const Galaxies& galaxies, const TrainOptions& options,
                  Dtype type, const Console& console) {
  Trainer trainer(backend, galaxies.stamps, options.network, options.training, type);
  Progress progress(console, "training", options.training.steps);
  return trainer.run([&](std::span<const HistoryRow> history) {
    const HistoryRow& last = history.back();
    progress.update(std::ssize(history), fmt::format("loss {:.4f}  codes {}/{}  mse {:.2e}",
                                                     last.loss, last.record.codes_used,
                                                     options.network.codebook, last.record.error));
  });
}

void encode_all(CodesBuilder& builder, const Galaxies& galaxies, const Console& console) {
  constexpr Index kChunk = 8 * Encoder::kBatch;
  Progress progress(console, "encoding", galaxies.size());
  for (Index first = 0; first < galaxies.size(); first += kChunk) {
    const Index count = std::min(kChunk, galaxies.size() - first);
    builder.add(std::span(galaxies.ids).subspan(first, count),
                std::span(galaxies.stamps).subspan(first * kStampPixels, count * kStampPixels));
    progress.update(first + count);
  }
}

}  // namespace

void run_train(const CommonOptions& common, const TrainOptions& options) {
  const Console& console = common.console;
  const TrainConfig& config = options.training;
  if (std::filesystem::exists(common.output / "tree.h5")) {
    fail("{} holds results of hcluster; choose another folder", common.output.string());
  }
  const io::Outputs outputs({.folder = common.output,
                             .names = {"model.h5", "codes.fits", "history.csv", "summary.json"},
                             .inputs = io::list_image_files(options.sources.inputs),
                             .force = common.force});
  const ChosenDevice device(common);
  Backend& backend = device.backend();
  const Dtype type = device.type_for(options.precision);
  const Galaxies galaxies = load_galaxies(options.sources, options.preprocessing, console);
  const Split split = split_galaxies(galaxies.size(), config);
  device.announce(console);
  if (device.is_gpu()) {
    check_against_cpu(backend, options.network, config, type);
  }
  console.note(fmt::format("training in {} on {} galaxies, with {} more for validation",
                           name_of(type), split.training.size(), split.validation.size()));

  const TrainResult result = train(backend, galaxies, options, type, console);
  const ModelSettings settings{options.preprocessing, options.network, config, options.precision};
  const io::ModelFile model{as_json(settings).dump(), result.weights};
  CodesBuilder builder(backend, {settings, result.weights, model.checksum()}, type, config.seed,
                       options.sources);
  encode_all(builder, galaxies, console);
  const Index codes_used = code_use(builder.file().codes.values).used;

  const Json summary{{"creator", io::creator()},
                     {"steps", config.steps},
                     {"device", backend.name()},
                     {"hardware", backend.description()},
                     {"threads", omp_get_max_threads()},
                     {"precision", name_of(type)},
                     {"ms_per_step", result.ms_per_step},
                     {"ms_per_pixel_per_epoch",
                      result.ms_per_step / static_cast<double>(config.batch * kStampPixels)},
                     {"mse", result.validation.mse},
                     {"perplexity", result.validation.codes.perplexity},
                     {"silhouette", result.selected.silhouette},
                     {"codes_used", codes_used},
                     {"selected_step", result.selected.step},
                     {"training_galaxies", split.training.size()},
                     {"validation_galaxies", split.validation.size()},
                     {"parameters", count_parameters(result.weights)},
                     {"model_checksum", model.checksum()},
                     {"settings", as_json(settings)}};
  outputs.write([&](const io::Path& folder) {
    io::write_model(folder / "model.h5", model);
    io::write_codes(folder / "codes.fits", builder.file(), outputs.folder());
    io::write_csv(folder / "history.csv", history_table(result.history));
    write_json(folder / "summary.json", summary);
  });
  console.note(fmt::format(
      "kept the model of step {}: validation mse {:.2e}, silhouette {:.2f}, {} of {} codes in use",
      result.selected.step, result.validation.mse, result.selected.silhouette, codes_used,
      options.network.codebook));
  console.note(fmt::format("{:.3g} ms a step; the model and the codes are in {}",
                           result.ms_per_step, common.output.string()));
}

}  // namespace vqmorph
