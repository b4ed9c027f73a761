#include "pipeline/teaching.hpp"

#include "pipeline/sample.hpp"
#include "sim/lesson.hpp"
#include "vq/architecture.hpp"
#include "vq/encoder.hpp"
#include "vq/self_check.hpp"
#include "vq/teacher.hpp"
#include "vq/trainer.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

struct Lessons {
  std::vector<float> stamps;
  std::vector<float> traits;
};

/// A lesson depends on the seed and its number alone.
Traits make_lesson(const Preprocessing& preprocessing, Random random, StampSpan stamp) {
  for (;;) {
    try {
      const Mock mock = varied_mock(random);
      prepare_stamp({mock.image}, preprocessing, stamp);
      return true_traits(mock);
    } catch (const UnusableGalaxy&) {  // NOLINT(bugprone-empty-catch)
      // A network is never shown such an image.
    }
  }
}

Lessons make_lessons(const Recipe& recipe, Index count, const Observer& observer) {
  constexpr Index kChunk = 512;
  const StampShape shape = recipe.network.stamp;
  require_room_for_stamps(count, shape);
  Lessons all{std::vector<float>(count * shape.count()), std::vector<float>(count * kTraitCount)};
  for (Index first = 0; first < count; first += kChunk) {
    observer.report({"simulating", first, count});
#pragma omp parallel for schedule(dynamic)
    for (Index i = first; i < std::min(first + kChunk, count); ++i) {
      const Traits traits = make_lesson(
          recipe.preprocessing, Random(hash_combine(hash_combine(recipe.seed, "lessons"), i)),
          {std::span(all.stamps).subspan(i * shape.count(), shape.count()), shape});
      std::ranges::copy(traits.values, &all.traits[i * kTraitCount]);
    }
  }
  return all;
}

/// The stamps of the first lessons that show a galaxy clearly.
std::vector<float> clear_stamps(const Lessons& lessons, Index pixels) {
  constexpr Index kEnough = 20'000;
  std::vector<float> stamps;
  for (Index i = 0; i < std::min(kEnough, std::ssize(lessons.stamps) / pixels); ++i) {
    Traits traits;
    std::copy_n(&lessons.traits[i * kTraitCount], kTraitCount, traits.values.begin());
    if (!traits.has(Trait::kArtefact) && !traits.has(Trait::kUnclear)) {
      std::copy_n(&lessons.stamps[i * pixels], pixels, std::back_inserter(stamps));
    }
  }
  return stamps;
}

}  // namespace

Model teach(const TeachOptions& options, const Observer& observer) {
  constexpr Index kMinGalaxies = 100;
  if (options.galaxies < kMinGalaxies) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is {}", options.galaxies,
                        kMinGalaxies);
  }
  const ScopedThreads threads(options.compute.threads);
  Recipe recipe = default_recipe();
  recipe.seed = options.seed;
  recipe.network.backbone_width = options.backbone_width;
  const NetworkConfig& network = recipe.network;
  Recipe teaching = recipe;
  teaching.schedule = {.steps = options.steps, .batch = 96, .learning_rate = 2e-3, .cosine = true};
  teaching.validate();
  recipe.schedule.steps = std::min(recipe.schedule.steps, options.steps);
  const DeviceChoice device = select_backend(options.compute.device, [&](Backend& gpu) {
    check_teaching(gpu, network, teaching, teaching_type(gpu));
    check_training(gpu, network, recipe, gpu.fastest_type());
    check_encoding(gpu, network);
  });
  announce(device, observer);
  Backend& backend = *device.backend;

  const Lessons lessons = make_lessons(recipe, options.galaxies, observer);
  observer.report({"teaching", 0, options.steps});
  Weights taught =
      Teacher(backend, lessons.stamps, lessons.traits, network, teaching, teaching_type(backend),
              initial_weights(network, recipe.seed))
          .run([&](Index step, double loss) {
            observer.report({"teaching", step, options.steps, fmt::format("loss {:.4f}", loss)});
          });

  const std::vector<float> stamps = clear_stamps(lessons, network.stamp.count());
  CodeMatrix unused;
  std::vector<float> features;
  Encoder(backend, network, taught).encode(stamps, unused, {nullptr, &features, nullptr});
  fit_whitening(taught, features);
  TrainResult result =
      Trainer(backend, stamps, network, recipe, backend.fastest_type(),
              starting_weights(network, recipe.seed, taught, stamps))
          .run([&](std::span<const HistoryRow> history) {
            observer.report({"training", std::ssize(history), recipe.schedule.steps});
          });
  return {{recipe}, std::move(result.weights)};
}

}  // namespace vqmorph
