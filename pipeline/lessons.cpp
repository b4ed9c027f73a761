#include "pipeline/lessons.hpp"

#include "explore/rates.hpp"
#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/training/sample.hpp"
#include "prep/numbers.hpp"
#include "sim/lesson.hpp"

namespace vqmorph {
namespace {

void make_lesson(const Recipe& recipe, Random random, Index i, Lessons& all) {
  // Stamps that were prepared by version 0.2 come with no circumstances.
  constexpr double kShareUntold = 0.03;
  const StampShape shape = recipe.network.stamp;
  const StampSpan stamp{std::span(all.stamps).subspan(i * shape.count(), shape.count()), shape};
  for (;;) {
    try {
      const Mock mock = varied_mock(random);
      const Circumstances known =
          circumstances_of(prepare_stamp({mock.image}, recipe.preprocessing, stamp),
                           mock.said_seeing, mock.said_stretched);
      std::vector<float> numbers;
      append_numbers(recipe.network.numbers, random.chance(kShareUntold) ? Circumstances() : known,
                     numbers);
      std::ranges::copy(numbers, all.numbers.begin() + i * std::ssize(numbers));
      all.traits[i] = true_traits(mock);
      all.presences[i] = presence(mock);
      all.presences[i].trusted = !mock.impostor && !mock.said_stretched;
      return;
    } catch (const UnusableGalaxy&) {  // NOLINT(bugprone-empty-catch)
      // A network is never shown such an image.
    }
  }
}

}  // namespace

Lessons make_lessons(const Recipe& recipe, std::string_view series, Index count,
                     const Observer& observer) {
  constexpr Index kChunk = 512;
  const NetworkConfig& network = recipe.network;
  require_room_for_stamps(count, network.stamp);
  Lessons all{std::vector<float>(count * network.stamp.count()),
              std::vector<float>(count * network.numbers.size()),
              {},
              std::vector<Traits>(count),
              std::vector<Traits>(count)};
  for (Index first = 0; first < count; first += kChunk) {
    observer.report({"simulating", first, count});
#pragma omp parallel for schedule(dynamic)
    for (Index i = first; i < std::min(first + kChunk, count); ++i) {
      make_lesson(recipe, Random(hash_combine(hash_combine(recipe.seed, series), i)), i, all);
    }
  }
  for (const std::vector outputs = traits_named(network.outputs);
       const Traits& traits : all.traits) {
    std::ranges::transform(outputs, std::back_inserter(all.targets),
                           [&](Trait output) { return traits[output]; });
  }
  return all;
}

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

Json fit_rates(Encoder encoder, const Recipe& recipe, Index count, const Observer& observer) {
  Json rates = Json::object();
  if (std::ssize(recipe.network.outputs) < kTraitCount) {
    return rates;
  }
  const Lessons fresh = make_lessons(recipe, "rates", count, observer);
  CodeMatrix unused;
  std::vector<Prediction> predictions;
  encoder.encode({fresh.stamps, fresh.numbers}, unused, {nullptr, nullptr, &predictions});
  std::vector<Traits> said;
  std::vector<Traits> truths;
  for (Index i = 0; i < count; ++i) {
    if (is_trusted(predictions[i]) && fresh.presences[i].trusted) {
      said.push_back(predictions[i].traits);
      truths.push_back(fresh.presences[i]);
    }
  }
  for (const Feature& feature : kFeatures) {
    rates.update(Rates(feature, said, truths).record());
  }
  return rates;
}

}  // namespace vqmorph
