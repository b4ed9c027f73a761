#include <omp.h>

#include <iostream>
#include <optional>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "io/csv.hpp"
#include "io/outputs.hpp"
#include "io/text_table.hpp"
#include "nn/weights.hpp"
#include "tools/device.hpp"
#include "tools/encode_command.hpp"
#include "tools/run_report.hpp"
#include "vq/self_check.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

TrainResult train(Backend& backend, const Galaxies& galaxies, const TrainOptions& options,
                  Dtype type, const Console& console) {
  Trainer trainer(backend, galaxies.stamps, options.network, options.training, type);
  Progress progress(console, "training", options.training.steps);
  return trainer.run([&](std::span<const HistoryRow> history) {
    const HistoryRow& last = history.back();
    const std::string codes =
        options.network.quantised()
            ? fmt::format("  codes {}/{}", last.record.codes_used, options.network.codebook)
            : "";
    progress.update(std::ssize(history),
                    fmt::format("loss {:.4f}{}  mse {:.2e}", last.loss, codes, last.record.error));
  });
}

io::CodesFile encode_all(CodesBuilder builder, const io::Sources& sources, Index count,
                         const Console& console) {
  Progress progress(console, "encoding", count);
  builder.add(sources, {}, [&](Index done) { progress.update(done); });
  return builder.take();
}

/// The stamps stay in the memory of the host and of the device, and may take half of either.
Sampling sampling_for(const TrainOptions& options, const Backend& backend) {
  const double fit =
      std::min(memory_limit(), backend.memory()) / 2 / (kStampPixels * sizeof(float));
  return {options.sample > 0 ? options.sample : static_cast<Index>(fit),
          mix(options.training.seed, "sample")};
}

/// For when the model is on disk: gives why the codes are not, or nothing.
std::string encode_beyond_sample(CommonOptions common, const TrainOptions& options) {
  const io::Path model = common.output / "model.h5";
  common.output /= "codes.fits";
  try {
    run_encode(common, {model, options.sources, ""});
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

void run_train(const CommonOptions& common, TrainOptions options) {
  const Console& console = common.console;
  const TrainConfig& config = options.training;
  if (std::filesystem::exists(common.output / "tree.h5")) {
    fail("{} holds results of hcluster; choose another folder", common.output.string());
  }
  const io::Outputs outputs(
      {.folder = common.output,
       .names = {"model.h5", "codes.fits", "history.csv", "summary.json", "profile.csv"},
       .inputs = io::list_image_files(options.sources.inputs),
       .force = common.force});
  const ChosenDevice device(common);
  Backend& backend = device.backend();
  const Dtype type = device.type_for(options.precision);
  const Sample galaxies = load_galaxies(options.sources, options.preprocessing, console,
                                        sampling_for(options, backend));
  const bool sampled = galaxies.size() < galaxies.out_of;
  if (options.fit_batch) {
    options.training.batch = batch_that_fits(galaxies.size(), config);
  }
  const Split split = split_galaxies(galaxies.size(), config);
  device.announce(console);
  if (device.is_gpu()) {
    check_against_cpu(backend, options.network, config, type);
  }
  if (sampled) {
    console.note(fmt::format(
        "taking a random sample of {} of the {} galaxies, {}", galaxies.size(), galaxies.out_of,
        options.sample > 0 ? "as --sample asks" : "which fills half the memory"));
  }
  console.note(fmt::format("training in {} on {} galaxies, with {} more for validation",
                           name_of(type), split.training.size(), split.validation.size()));

  io::Table profile;
  if (options.profile) {
    profile = profile_table(profile_step(backend, galaxies.stamps, options.network, config, type));
    std::cout << (console.quiet ? "" : io::format_table(profile, 3)) << std::flush;
  }
  const TrainResult result = train(backend, galaxies, options, type, console);
  const ModelSettings settings{options.preprocessing, options.network, config, options.precision};
  const io::ModelFile model{as_json(settings).dump(), result.weights};
  const bool quantised = options.network.quantised();
  std::optional<io::CodesFile> codes;
  // The input is read again, and may have gone. That must not lose the model.
  std::string unencoded;
  if (quantised && !sampled) {
    try {
      codes = encode_all({backend, {settings, result.weights, model.checksum()}, type, config.seed},
                         options.sources, galaxies.size(), console);
      codes->sources = options.sources;
    } catch (const std::runtime_error& error) {
      unencoded = error.what();
    }
  }
  const Index codes_used = (codes ? code_use(codes->codes.values) : result.validation.codes).used;
  const auto if_quantised = [&](auto value) { return quantised ? Json(value) : Json(); };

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
                     {"perplexity", if_quantised(result.validation.codes.perplexity)},
                     {"silhouette", if_quantised(result.selected.silhouette)},
                     {"codes_used", if_quantised(codes_used)},
                     {"selected_step", result.selected.step},
                     {"input_galaxies", galaxies.out_of},
                     {"training_galaxies", split.training.size()},
                     {"validation_galaxies", split.validation.size()},
                     {"parameters", count_parameters(result.weights)},
                     {"model_checksum", model.checksum()},
                     {"settings", as_json(settings)}};
  outputs.write([&](const io::Path& folder) {
    io::write_model(folder / "model.h5", model);
    if (codes) {
      io::write_codes(folder / "codes.fits", *codes, outputs.folder());
    }
    if (options.profile) {
      io::write_csv(folder / "profile.csv", profile);
    }
    io::write_csv(folder / "history.csv", history_table(result.history, options.network));
    write_json(folder / "summary.json", summary);
  });
  std::string kept = fmt::format("kept the model of step {}: validation mse {:.2e}",
                                 result.selected.step, result.validation.mse);
  if (quantised) {
    kept += fmt::format(", silhouette {:.2f}, {} of {} codes in use", result.selected.silhouette,
                        codes_used, options.network.codebook);
  }
  console.note(kept);
  if (quantised && sampled) {
    unencoded = encode_beyond_sample(common, options);
  }
  if (!unencoded.empty()) {
    fail("{}; the model is in {}, for vqtrain encode", unencoded,
         (common.output / "model.h5").string());
  }
  console.note(fmt::format("{:.3g} ms a step; the results are in {}", result.ms_per_step,
                           common.output.string()));
}

}  // namespace vqmorph
