#include "vq/self_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "kernels/cpu/backend.hpp"
#include "vq/architecture.hpp"
#include "vq/encoder.hpp"
#include "vq/lockstep.hpp"
#include "vq/teacher.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

/// Blobs of many sizes on noise. The check must not depend on how kind the user's data are.
std::vector<float> test_images(Index batch, StampShape shape, Random& random) {
  const auto side = static_cast<double>(shape.side);
  std::vector<float> images;
  for (Index i = 0; i < batch; ++i) {
    const double centre_x = side * random.uniform(0.3, 0.7);
    const double centre_y = side * random.uniform(0.3, 0.7);
    const double radius = random.uniform(4, 20);
    for (int y = 0; y < shape.side; ++y) {
      for (int x = 0; x < shape.side; ++x) {
        const double light = std::exp(-std::hypot(x - centre_x, y - centre_y) / radius);
        for (Index band = 0; band < shape.bands; ++band) {
          images.push_back(static_cast<float>(light + random.uniform(0, 0.2)));
        }
      }
    }
  }
  return images;
}

/// The first weights of a run, but with biases, so that leaving one out would show. Every type
/// holds them exactly.
Weights test_weights(const NetworkConfig& network, Random& random) {
  Weights weights = initial_weights(network, 1);
  for (NamedArray& array : weights) {
    for (float& value : array.values) {
      const double wanted = array.shape.size() == 1 ? random.uniform(-0.05, 0.1) : value;
      const double step = std::ldexp(1.0, std::max(std::ilogb(wanted), -14) - 7);
      value = static_cast<float>(std::round(wanted / step) * step);
    }
  }
  return weights;
}

/// So that many codes are in use. The last vector is far away, and is not.
void use_latents_as_codebook(Weights& weights, std::span<const float> latents, Random& random) {
  NamedArray& codebook = *std::ranges::find(weights, kCodebook, &NamedArray::name);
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
    start.state.loss_scale = trainer.step().backend().download(trainer.model().state)[0].loss_scale;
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
    return std::array{r.error,
                      r.latent_error,
                      r.cross_entropy,
                      r.pair_loss,
                      r.perplexity,
                      std::isnan(r.silhouette) ? 0 : 2 + r.silhouette,
                      static_cast<float>(state.step)};
  };
  const std::array ours = record_of(found, a.state);
  const std::array theirs = record_of(expected, b.state);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    lockstep.compare("the step's record", {&ours[i], 1}, {&theirs[i], 1});
  }
}

}  // namespace

void check_training(Backend& gpu, NetworkConfig network, TrainConfig training, Dtype type) {
  // Of the user's settings, keep those that choose which operations run, and at what size.
  // So that an update is not lost in 16-bit rounding, the rate is high.
  Losses losses = training.losses;
  losses.lambda = losses.lambda > 0 ? 1 : 0;
  losses.silhouette_start = 0;
  training = {
      {2, training.schedule.batch, 0.02, training.schedule.cosine}, losses, {.validation = 0}};
  // The gradient of a centred layer's bias is nothing but rounding.
  network.learn_projection = network.learn_projection && centred_layer(network).empty();
  const Lockstep lockstep(gpu, type);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  check_shuffle(lockstep, gpu, *cpu);

  Random random(1);
  const std::vector<float> stamps = test_images(training.schedule.batch + 1, network.stamp, random);
  Trainer found(gpu, stamps, network, training, type);
  Trainer expected(*cpu, stamps, network, training, Dtype::kF32);
  Snapshot start = found.snapshot();
  start.weights = test_weights(network, random);
  if (network.quantised()) {
    expected.restore(start);
    expected.step()();
    use_latents_as_codebook(start.weights, read_floats(*cpu, expected.model().latents), random);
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

void check_teaching(Backend& gpu, const NetworkConfig& network, TrainConfig teaching, Dtype type) {
  teaching.schedule.steps = 1;
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  Random random(1);
  const std::vector<float> stamps = test_images(teaching.schedule.batch, network.stamp, random);
  std::vector<float> traits(teaching.schedule.batch * kTraitCount);
  std::ranges::generate(traits, [&] { return static_cast<float>(random.uniform()); });
  const Weights weights = test_weights(network, random);
  const Teacher found(gpu, stamps, traits, network, teaching, type, weights);
  const Teacher expected(*cpu, stamps, traits, network, teaching, Dtype::kF32, weights);
  Lockstep(gpu, type).run(found.step(), expected.step());
}

void check_encoding(Encoder& found, const NetworkConfig& network, const Weights& weights) {
  constexpr Index kDistinct = 7;
  const Lockstep lockstep(found.backend(), Dtype::kF32);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  Random random(1);
  const std::vector<float> few = test_images(kDistinct, network.stamp, random);
  const auto repeated = [&](const auto& rows) {
    std::vector<float> all(rows.size() / kDistinct * found.batch());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = rows[i % rows.size()];
    }
    return all;
  };
  // The latents, the predictions, and the vectors that the codes stand for.
  const auto results = [&](Encoder& encoder, std::span<const float> stamps) {
    std::array<std::vector<float>, 3> parts;
    std::vector<Prediction> predictions;
    CodeMatrix codes;
    encoder.encode(stamps, codes, {parts.data(), nullptr, &predictions});
    for (const Prediction& said : predictions) {
      std::ranges::copy(said.traits.values, std::back_inserter(parts[1]));
      parts[1].push_back(std::log(said.novelty));
    }
    // By their distances, since either of two vectors that are all but equally near will do.
    const NamedArray& codebook = *std::ranges::find(weights, kCodebook, &NamedArray::name);
    const Index dim = codebook.shape[1];
    for (Index i = 0; const Code code : codes.values) {
      float squares = code < codebook.shape[0] ? 0 : NAN;
      for (Index d = 0; d < dim && code < codebook.shape[0]; ++d) {
        const float gap = parts[0][i * dim + d] - codebook.values[code * dim + d];
        squares += gap * gap;
      }
      parts[2].push_back(std::sqrt(squares));
      ++i;
    }
    return parts;
  };
  Encoder reference(*cpu, network, weights, kDistinct);
  const std::array expected = results(reference, few);
  const std::vector<float> stamps = repeated(few);
  // A recorded sequence is replayed from its second run on. The first has other stamps, so that a
  // replay which read anything too early would find other numbers there.
  results(found, std::vector(stamps.rbegin(), stamps.rend()));
  const std::array ours = results(found, stamps);
  try {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      lockstep.compare("the recorded encoder's output", ours.at(i), repeated(expected.at(i)));
    }
  } catch (const Error&) {
    // A whole batch in lockstep is slow, but it names the operation at fault.
    const Encoder::Pass& theirs = reference.pass(found.batch());
    cpu->upload(theirs.images, stamps);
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
