#include "pipeline/teaching.hpp"

#include <omp.h>

#include "io/results/checksum.hpp"
#include "pipeline/lessons.hpp"
#include "vq/self_check.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

/// The simulations vary the stretch and the size themselves, and a profile's shape tells a type.
Augmentation milder(Augmentation augmentation) {
  augmentation.tone /= 3;
  augmentation.gain /= 3;
  return augmentation;
}

}  // namespace

Model teach(const TeachOptions& options, const Observer& observer) {
  constexpr Index kMinGalaxies = 100;
  if (options.galaxies < kMinGalaxies) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is {}", options.galaxies,
                        kMinGalaxies);
  }
  Recipe recipe = options.recipe;
  const NetworkConfig& network = recipe.network;
  if (!network.taught() || !network.quantised() || network.stamp.bands > 1) {
    fail<InvalidOption>(
        "only a recipe with a backbone, a quantiser and one band can be taught, and {} is not one",
        recipe.name);
  }
  recipe.seed = options.seed;
  recipe.taught_by.clear();
  recipe.rates = Json::object();
  recipe.network.backbone_width =
      options.backbone_width > 0 ? options.backbone_width : network.backbone_width;
  Recipe teaching = recipe;
  teaching.schedule = {.steps = options.steps,
                       .batch = 96,
                       .learning_rate = 2e-3,
                       .cosine = true,
                       .weight_decay = recipe.schedule.weight_decay};
  teaching.losses.augmentation = milder(recipe.losses.augmentation);
  teaching.selection = {.validation = 0.01, .keep_last = true};
  teaching.validate();
  recipe.schedule.steps = std::min(recipe.schedule.steps, options.steps);
  std::optional<Checkpoint> earlier =
      options.resume ? read_checkpoint(options.checkpointing.path) : std::nullopt;
  const ScopedThreads threads(options.compute.threads == 0 && earlier ? earlier->run.threads
                                                                      : options.compute.threads);
  const auto type_on = [&](const Backend& any) {
    return recipe.precision == "fp32" ? Dtype::kF32 : any.fastest_type();
  };
  const DeviceChoice device = open_device(options.compute, [&](Backend& gpu) {
    check_training(gpu, network, teaching, type_on(gpu), true);
    check_training(gpu, network, recipe, type_on(gpu));
    check_encoding(gpu, network);
  });
  announce(device, observer);
  Backend& backend = *device.backend;
  const Dtype type = type_on(backend);
  RunIdentity run;
  run.settings.recipe = teaching;
  run.sample = options.galaxies;
  run.hardware = fmt::format("{}, in {}", backend.description(), name_of(type));
  run.threads = omp_get_max_threads();
  if (earlier) {  // Before the simulations, which take long.
    if (earlier->run.sample != run.sample) {
      fail("{} cannot be resumed: it has {} galaxies, not {}", options.checkpointing.path.string(),
           earlier->run.sample, run.sample);
    }
    run.stamps_checksum = earlier->run.stamps_checksum;
    require_resumable(options.checkpointing.path, *earlier, run, observer);
  }

  const Lessons lessons = make_lessons(recipe, "lessons", options.galaxies, observer);
  run.stamps_checksum = io::Checksum().add(lessons.stamps).add(lessons.targets).text();
  if (earlier && earlier->run.stamps_checksum != run.stamps_checksum) {
    fail("{} cannot be resumed: this program simulates other galaxies",
         options.checkpointing.path.string());
  }
  Trainer teacher(backend, {lessons.stamps, lessons.numbers, lessons.targets}, network, teaching,
                  type);
  Weights taught =
      run_with_checkpoints(teacher, run,
                           earlier ? std::optional(std::move(earlier->snapshot)) : std::nullopt,
                           options.checkpointing, "teaching", observer)
          .weights;

  const Lessons clear = clear_lessons(lessons);
  CodeMatrix unused;
  std::vector<float> features;
  Encoder(backend, network, taught)
      .encode({clear.stamps, clear.numbers}, unused, {nullptr, &features, nullptr});
  fit_whitening(taught, features);
  recipe.rates =
      fit_rates(Encoder(backend, network, taught), recipe, options.galaxies / 10, observer);
  TrainResult result =
      Trainer(backend, {clear.stamps, clear.numbers}, network, recipe, type,
              starting_weights(network, recipe.seed, taught, clear.stamps))
          .run([&](std::span<const HistoryRow> history) {
            observer.report({"training", std::ssize(history), recipe.schedule.steps});
          });
  return {{recipe}, std::move(result.weights)};
}

}  // namespace vqmorph
