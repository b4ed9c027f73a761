#include "pipeline/teaching.hpp"

#include <omp.h>

#include "io/results/checksum.hpp"
#include "pipeline/training/sample.hpp"
#include "prep/numbers.hpp"
#include "sim/lesson.hpp"
#include "vq/encoder.hpp"
#include "vq/self_check.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

struct Lessons {
  std::vector<float> stamps;
  std::vector<float> numbers;
  std::vector<float> targets;
  std::vector<Traits> traits;
};

/// A lesson depends on the seed and its number alone.
std::pair<Traits, Prepared> make_lesson(const Preprocessing& preprocessing, Random random,
                                        StampSpan stamp) {
  for (;;) {
    try {
      const Mock mock = varied_mock(random);
      return {true_traits(mock), prepare_stamp({mock.image}, preprocessing, stamp)};
    } catch (const UnusableGalaxy&) {  // NOLINT(bugprone-empty-catch)
      // A network is never shown such an image.
    }
  }
}

Lessons make_lessons(const Recipe& recipe, Index count, const Observer& observer) {
  constexpr Index kChunk = 512;
  const NetworkConfig& network = recipe.network;
  const StampShape shape = network.stamp;
  require_room_for_stamps(count, shape);
  Lessons all{std::vector<float>(count * shape.count()),
              std::vector<float>(count * network.numbers.size()),
              {},
              std::vector<Traits>(count)};
  for (Index first = 0; first < count; first += kChunk) {
    observer.report({"simulating", first, count});
#pragma omp parallel for schedule(dynamic)
    for (Index i = first; i < std::min(first + kChunk, count); ++i) {
      const auto [traits, prepared] = make_lesson(
          recipe.preprocessing, Random(hash_combine(hash_combine(recipe.seed, "lessons"), i)),
          {std::span(all.stamps).subspan(i * shape.count(), shape.count()), shape});
      all.traits[i] = traits;
      std::vector<float> numbers;
      append_numbers(network.numbers, prepared, numbers);
      std::ranges::copy(numbers, all.numbers.begin() + i * std::ssize(numbers));
    }
  }
  for (const std::vector outputs = traits_named(network.outputs);
       const Traits& traits : all.traits) {
    std::ranges::transform(outputs, std::back_inserter(all.targets),
                           [&](Trait output) { return traits[output]; });
  }
  return all;
}

/// The first lessons that show a galaxy clearly, with no targets.
Lessons clear_lessons(const Lessons& lessons) {
  constexpr Index kEnough = 20'000;
  const Index count = std::ssize(lessons.traits);
  Lessons clear;
  for (Index i = 0; i < std::min(kEnough, count); ++i) {
    if (!lessons.traits[i].has(Trait::kArtefact) && !lessons.traits[i].has(Trait::kUnclear)) {
      for (const auto array : {&Lessons::stamps, &Lessons::numbers}) {
        const Index each = std::ssize(lessons.*array) / count;
        std::copy_n((lessons.*array).begin() + i * each, each, std::back_inserter(clear.*array));
      }
    }
  }
  return clear;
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
  recipe.network.backbone_width =
      options.backbone_width > 0 ? options.backbone_width : network.backbone_width;
  Recipe teaching = recipe;
  teaching.schedule = {.steps = options.steps,
                       .batch = 96,
                       .learning_rate = 2e-3,
                       .cosine = true,
                       .weight_decay = recipe.schedule.weight_decay};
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

  const Lessons lessons = make_lessons(recipe, options.galaxies, observer);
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
  TrainResult result =
      Trainer(backend, {clear.stamps, clear.numbers}, network, recipe, type,
              starting_weights(network, recipe.seed, taught, clear.stamps))
          .run([&](std::span<const HistoryRow> history) {
            observer.report({"training", std::ssize(history), recipe.schedule.steps});
          });
  return {{recipe}, std::move(result.weights)};
}

}  // namespace vqmorph
