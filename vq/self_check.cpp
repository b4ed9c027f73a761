#include "vq/self_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "kernels/cpu/backend.hpp"
#include "vq/encoder.hpp"
#include "vq/lockstep.hpp"
#include "vq/quantisers/codebook.hpp"
#include "vq/test_examples.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

/// So that many codes are in use. The last vector is far away, and is not.
void use_latents_as_codebook(NamedArray& codebook, std::span<const float> latents, Random& random) {
  const Index dim = codebook.shape[1];
  for (Index k = 0; k < codebook.shape[0]; ++k) {
    std::ranges::copy(latents.subspan(random.below(std::ssize(latents) / dim) * dim, dim),
                      codebook.values.begin() + k * dim);
  }
  codebook.values.back() += 10;
}

std::vector<float> movement(const Weights& before, const Weights& after) {
  std::vector<float> result;
  for (std::size_t i = 0; i < before.size(); ++i) {
    std::ranges::transform(after[i].values, before[i].values, std::back_inserter(result),
                           std::minus());
  }
  return result;
}

void check_shuffle(const Lockstep& lockstep, Backend& gpu, Backend& cpu) {
  // Long enough that the sort takes several blocks, as a run's does.
  std::vector<std::int32_t> rows(3000);
  std::iota(rows.begin(), rows.end(), 0);
  const auto plan = [&](Arena& arena) {
    Program program(arena.backend());
    program.add("batch/shuffle",
                Shuffle{arena.copy_of(rows), 1, arena.zeros<std::int32_t>(8 * std::ssize(rows))});
    return program;
  };
  Arena on_gpu(gpu);
  Arena on_cpu(cpu);
  lockstep.run(plan(on_gpu), plan(on_cpu));
}

/// Takes the step from `start` until its gradients no longer overflow, keeping each fall in the
/// loss scale, as training would.
void settle_loss_scale(Trainer& trainer, Snapshot& start) {
  for (float tried = INFINITY; start.state.loss_scale < tried;) {
    tried = start.state.loss_scale;
    trainer.restore(start);
    trainer.step()();
    start.state.loss_scale =
        trainer.step().backend().download(trainer.model().tape.state)[0].loss_scale;
  }
}

/// Adam and the step's record, which Lockstep::run leaves out.
void compare_endings(const Lockstep& lockstep, const Weights& before, const Trainer& found,
                     const Trainer& expected) {
  const Snapshot a = found.snapshot();
  const Snapshot b = expected.snapshot();
  lockstep.compare("Adam's update", movement(before, a.weights), movement(before, b.weights));
  for (const NamedArray& array : a.weights) {
    lockstep.compare(
        "the rounded copy of " + array.name,
        read_floats(found.step().backend(), found.model().parameters.rounded(array.name)),
        array.values);
  }
  for (std::size_t i = 0; i < b.running.size(); ++i) {
    lockstep.compare("a running mean", a.running[i], b.running[i]);
  }
  const auto record_of = [](const Trainer& trainer, const TrainState& state) {
    const StepRecord r = trainer.step().backend().download(trainer.model().history)[0];
    std::vector numbers{r.error, r.latent_error, r.perplexity,
                        std::isnan(r.silhouette) ? 0 : 2 + r.silhouette,
                        static_cast<float>(state.step)};
    std::ranges::transform(r.terms, std::back_inserter(numbers), std::identity());
    return numbers;
  };
  const std::vector ours = record_of(found, a.state);
  const std::vector theirs = record_of(expected, b.state);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    lockstep.compare("the step's record", {&ours[i], 1}, {&theirs[i], 1});
  }
}

}  // namespace

void check_training(Backend& gpu, const NetworkConfig& network, TrainConfig training, Dtype type,
                    bool teaching) {
  // Of the user's settings, keep those that choose which operations run, and at what size.
  // So that an update is not lost in 16-bit rounding, the rate is high.
  Losses losses = training.losses;
  losses.lambda = losses.lambda > 0 ? 1 : 0;
  losses.silhouette_start = 0;
  training = {{.steps = 2,
               .batch = training.schedule.batch,
               .learning_rate = 0.02,
               .cosine = training.schedule.cosine,
               .weight_decay = std::min(training.schedule.weight_decay, 1.0)},
              losses,
              {.validation = 0}};
  const Lockstep lockstep(gpu, type);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  check_shuffle(lockstep, gpu, *cpu);

  Random random(1);
  const TestExamples examples(network, training.schedule.batch + 1, teaching, random);
  Trainer found(gpu, examples, network, training, type);
  Trainer expected(*cpu, examples, network, training, Dtype::kF32);
  Snapshot start = found.snapshot();
  start.weights = test_weights(network, random);
  if (const auto codebook = std::ranges::find(start.weights, kCodebook, &NamedArray::name);
      !teaching && codebook != start.weights.end()) {
    expected.restore(start);
    expected.step()();
    use_latents_as_codebook(*codebook, read_floats(*cpu, expected.model().trace.latents->tensor),
                            random);
  }
  if (type == Dtype::kF16) {
    settle_loss_scale(found, start);
  }
  found.restore(start);
  expected.restore(start);
  lockstep.run(found.step(), expected.step());
  compare_endings(lockstep, start.weights, found, expected);
  lockstep.run(found.model().score, expected.model().score);
  const Weights gradients = found.model().parameters.gradients();

  // A recorded sequence is replayed from its second run on. The first takes the next batch, so that
  // a replay which read anything too early would find other numbers there.
  const Operation recorded = gpu.record(found.step());
  recorded();
  found.restore(start);
  recorded();
  for (std::size_t i = 0; const NamedArray& array : found.model().parameters.gradients()) {
    lockstep.compare("the recorded step's gradient of " + array.name, array.values,
                     gradients[i++].values);
  }
}

void check_encoding(Encoder& found, const NetworkConfig& network, const Weights& weights) {
  constexpr Index kDistinct = 7;
  const Lockstep lockstep(found.backend(), Dtype::kF32);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  Random random(1);
  const TestExamples few(network, kDistinct, false, random);
  const auto repeated = [&]<class T>(const std::vector<T>& rows) {
    std::vector<T> all(rows.size() / kDistinct * found.batch());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = rows[i % rows.size()];
    }
    return all;
  };
  // The latents and the predictions, and the codes.
  const auto results = [&](Encoder& encoder, const Examples& examples) {
    std::array<std::vector<float>, 2> parts;
    std::vector<Prediction> predictions;
    CodeMatrix codes;
    encoder.encode(examples, codes, {parts.data(), nullptr, &predictions});
    for (const Prediction& said : predictions) {
      for (const Trait trait : traits_named(network.outputs)) {
        parts[1].push_back(said.traits[trait]);
      }
      parts[1].push_back(std::log(said.novelty));
    }
    return std::pair(parts, codes.values);
  };
  Encoder reference(*cpu, network, weights, kDistinct);
  const auto [expected, expected_codes] = results(reference, few);
  const std::vector<float> stamps = repeated(few.stamps);
  const std::vector<float> numbers = repeated(few.numbers);
  // A recorded sequence is replayed from its second run on. The first has other stamps, so that a
  // replay which read anything too early would find other numbers there.
  results(found, {std::vector(stamps.rbegin(), stamps.rend()), numbers});
  const auto [ours, our_codes] = results(found, {stamps, numbers});
  try {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      lockstep.compare("the recorded encoder's output", ours.at(i), repeated(expected.at(i)));
    }
    lockstep.compare_whole("the recorded encoder's codes", our_codes, repeated(expected_codes));
  } catch (const Error&) {
    // A whole batch in lockstep is slow, but it names the operation at fault.
    const Encoder::Pass& theirs = reference.pass(found.batch());
    std::vector<std::int32_t> rows(kDistinct);
    std::iota(rows.begin(), rows.end(), 0);
    theirs.batch.load(*cpu, few, rows);
    lockstep.run(found.pass(found.batch()).program, theirs.program);
    throw;
  }
}

void check_encoding(Backend& gpu, const NetworkConfig& network) {
  Random random(1);
  const Weights weights = test_weights(network, random);
  Encoder encoder(gpu, network, weights);
  check_encoding(encoder, network, weights);
}

}  // namespace vqmorph
