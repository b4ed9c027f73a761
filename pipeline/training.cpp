#include "pipeline/training.hpp"

#include <omp.h>

#include <chrono>

#include "base/memory.hpp"
#include "base/random.hpp"
#include "io/results/checksum.hpp"
#include "pipeline/codes_builder.hpp"
#include "pipeline/preparing_check.hpp"
#include "pipeline/skipping.hpp"
#include "vq/self_check.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

using Clock = std::chrono::steady_clock;

/// The stamps stay in the memory of the host and of the device, and may take half of either.
Index stamps_in_half_of(double bytes, StampShape shape) {
  return static_cast<Index>(bytes / 2 / static_cast<double>(shape.count() * sizeof(float)));
}

Dtype type_for(const Backend& backend, const Recipe& recipe) {
  return recipe.precision == "fp32" ? Dtype::kF32 : backend.fastest_type();
}

std::string checksum_of(const Galaxies& galaxies) {
  io::Checksum sum;
  for (const std::string& id : galaxies.ids) {
    sum.add(id);
  }
  return sum.add(galaxies.stamps).text();
}

/// Prepared stamps pass on the band and the box that they were made with.
io::ReadOptions reading_of(const Galaxies& galaxies, const io::ReadOptions& given) {
  try {
    return galaxies.prepared_by.empty() ? stored_options(given)
                                        : stored_options(io::read_options_from(
                                              io::Json::parse(galaxies.prepared_by).at("reading")));
  } catch (const io::Json::exception&) {
    fail("the prepared stamps' record of their options is damaged");
  }
}

std::string describe(const HistoryRow& row, const NetworkConfig& network) {
  const std::string codes =
      network.quantised() ? fmt::format("  codes {}/{}", row.record.codes_used, network.codebook)
                          : "";
  return fmt::format("loss {:.4f}{}  mse {:.2e}", row.loss, codes, row.record.error);
}

}  // namespace

Index useful_sample(const Recipe& recipe) {
  constexpr Index kLeast = 20'000;
  const auto seen = static_cast<double>(recipe.schedule.steps * recipe.schedule.batch);
  return std::max<Index>(std::llround(seen / (1 - recipe.selection.validation)), kLeast);
}

Training::Training(const ImageSource& images, Recipe recipe, const FitOptions& options,
                   Observer observer, bool to_encode, const RunIdentity* earlier)
    : images_(&images),
      options_(options),
      observer_(std::move(observer)),
      threads_(options.compute.threads == 0 && earlier != nullptr ? earlier->threads
                                                                  : options.compute.threads) {
  recipe = with_bands_of(images, std::move(recipe));
  if (options.sample < 0) {
    fail<InvalidOption>("`sample` is {}, and cannot be under 1", options.sample);
  }
  take_taught_parts(recipe, earlier);
  const Extras extras = extras_for_codes(recipe.seed, options.measuring);
  choose_device(recipe);
  const StampShape shape = recipe.network.stamp;
  const Index usual =
      earlier != nullptr
          ? earlier->sample
          : std::min(useful_sample(recipe),
                     stamps_in_half_of(std::min(memory_limit(), device_.backend->memory()), shape));
  const Index size = options.sample > 0 ? options.sample : usual;
  // The rotated copies double the memory.
  sample_ = load_sample(images, recipe,
                        {size, hash_combine(recipe.seed, "sample"), extras,
                         to_encode ? stamps_in_half_of(memory_limit(), shape) / 2 : 0},
                        observer_);
  name_skipped(observer_, sample_.skipped);
  if (const Index fits = batch_that_fits(sample_.size(), recipe);
      recipe.schedule.shrink_batch && fits < recipe.schedule.batch) {
    recipe.schedule.batch = fits;
    if (device_.backend->name() != "cpu") {
      choose_device(recipe);  // Another batch means other plans.
    }
  }
  split_galaxies(sample_.size(), recipe);  // Throws now if they are too few.
  run_.settings = {std::move(recipe), reading_of(sample_, images.sources().options)};
  run_.sample = size;
  run_.stamps_checksum = checksum_of(sample_);
  run_.hardware = fmt::format("{}, in {}", device_.backend->description(), name_of(type()));
  run_.threads = omp_get_max_threads();
}

void Training::take_taught_parts(Recipe& recipe, const RunIdentity* earlier) {
  if (!recipe.network.taught()) {
    if (!options_.start.empty()) {
      fail<InvalidOption>("`start` does not apply to the {} recipe, which is not taught",
                          recipe.name);
    }
    return;
  }
  if (earlier != nullptr && options_.start.empty()) {  // The checkpoint has the weights.
    recipe.network.backbone_width = earlier->settings.recipe.network.backbone_width;
    recipe.taught_by = earlier->settings.recipe.taught_by;
    return;
  }
  const Model start = Model::load(options_.start.empty() ? kBuiltin : options_.start);
  const Recipe& theirs = start.recipe();
  if (theirs.network.model != recipe.network.model) {
    fail("{}: a model of the {} recipe has not been taught, and so cannot be a `start`",
         options_.start.string(), theirs.name);
  }
  recipe.network.backbone_width = theirs.network.backbone_width;
  recipe.taught_by = theirs.taught_by.empty() ? start.checksum() : theirs.taught_by;
  taught_ = start.weights();
}

void Training::choose_device(const Recipe& recipe) {
  device_ = select_backend(options_.compute.device, [&](Backend& gpu) {
    check_training(gpu, recipe.network, recipe, type_for(gpu, recipe));
    if (recipe.network.quantised()) {
      check_encoding(gpu, recipe.network);
      check_preparing(gpu, recipe);
    }
  });
}

Dtype Training::type() const { return type_for(*device_.backend, run_.settings.recipe); }

StepProfile Training::profile() const {
  const Recipe& recipe = run_.settings.recipe;
  return profile_step(*device_.backend, sample_.stamps, recipe.network, recipe, type());
}

Model Training::train(std::optional<Snapshot> earlier, const Checkpointing& checkpointing) {
  const Recipe& recipe = run_.settings.recipe;
  const Index steps = recipe.schedule.steps;
  announce(device_, observer_);
  if (sample_.size() < sample_.out_of) {
    const char* usual = run_.sample < useful_sample(recipe) ? "which fills half the memory"
                                                            : "which is enough for the steps";
    observer_.note("taking a random sample of {} of the {} galaxies, {}", sample_.size(),
                   sample_.out_of, options_.sample > 0 ? "as `sample` asks" : usual);
  }
  const Split split = split_galaxies(sample_.size(), recipe);
  observer_.note("training in {} on {} galaxies, with {} more for validation", name_of(type()),
                 split.training.size(), split.validation.size());
  Trainer trainer(*device_.backend, sample_.stamps, recipe.network, recipe, type(),
                  taught_.empty()
                      ? Weights()
                      : starting_weights(recipe.network, recipe.seed, taught_, sample_.stamps));
  Index saved = earlier ? earlier->state.step : 0;
  if (earlier) {
    trainer.restore(std::move(*earlier));
  }
  const std::chrono::duration<double> interval(checkpointing.seconds);
  auto due = Clock::now() + interval;
  const auto save = [&](Index step) {
    const auto start = Clock::now();
    const std::string failure =
        failure_of([&] { write_checkpoint(checkpointing.folder, {run_, trainer.snapshot()}); });
    if (!failure.empty()) {
      fail("{}{}", failure, saved > 0 ? fmt::format("; `resume` goes on from step {}", saved) : "");
    }
    saved = step;
    // On a slow disk, saving must not crowd out training.
    due = Clock::now() +
          std::max<std::chrono::duration<double>>(interval, 10 * (Clock::now() - start));
  };
  const auto after_steps = [&](std::span<const HistoryRow> history) {
    const Index step = std::ssize(history);
    adapt_waiting();
    observer_.on_progress({"training", step, steps, describe(history.back(), recipe.network)});
    const bool stop = observer_.cancelled();
    if (!checkpointing.folder.empty() && (stop || step == steps || Clock::now() >= due)) {
      save(step);
    }
    if (stop) {
      observer_.note("stopped at step {} of {}{}", step, steps,
                     saved == step ? "; the same again with `resume` goes on" : "");
      throw Cancelled();
    }
  };
  observer_.report({"training", saved, steps});
  observer_.uninterrupted([&] { result_ = trainer.run(after_steps); });
  return {run_.settings, result_.weights, history_table(result_.history, recipe.network)};
}

std::optional<Codes> Training::encode_from_memory(const Model& model) {
  std::optional<Codes> codes;
  if (sample_.has_extras) {
    observer_.report({"encoding"});
    Engine engine(*device_.backend, model.recipe(), model.weights());
    codes =
        CodesBuilder(engine, model, *images_, {.measuring = options_.measuring, .rotated = true})
            .build(sample_, observer_);
    codes->drop_unknown_positions();
  }
  sample_.stamps = std::vector<float>();
  sample_.rotated = std::vector<float>();
  return codes;
}

}  // namespace vqmorph
