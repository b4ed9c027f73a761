#include "vq/self_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "kernels/cpu/backend.hpp"
#include "vq/architecture.hpp"
#include "vq/autoencoder.hpp"

namespace vqmorph {
namespace {

/// Relative to the length of the CPU's vector. A wrong kernel is out by about 1. Gradients get more
/// room than activations because rounding flips the ReLUs whose inputs are near zero.
struct Tolerances {
  double forward;
  double gradient;
};
constexpr Tolerances kExact{1e-3, 3e-2};
constexpr Tolerances kMixed{5e-2, 0.2};

class Judge {
 public:
  explicit Judge(const Backend& device) : device_(device.description()) {}

  void compare(std::string_view what, std::span<const float> found, std::span<const float> expected,
               double tolerance) const {
    double difference = 0;
    double length = 0;
    for (Index i = 0; i < std::ssize(expected); ++i) {
      difference += std::pow(double{found[i]} - expected[i], 2);
      length += std::pow(double{expected[i]}, 2);
    }
    const double error = std::sqrt(difference / std::max(length, 1e-30));
    if (std::isnan(error) || error > tolerance) {
      fail(
          "the GPU ({}) disagrees with the CPU on a test batch: {} is out by {:.2g} (allowed: {}); "
          "use --device cpu, and please report this",
          device_, what, error, tolerance);
    }
  }

 private:
  std::string device_;
};

/// Blobs of many sizes on noise. The check must not depend on how kind the user's data are.
std::vector<float> test_images(Index batch, Random& random) {
  std::vector<float> images;
  for (Index i = 0; i < batch; ++i) {
    const double centre_x = random.uniform(20, 44);
    const double centre_y = random.uniform(20, 44);
    const double radius = random.uniform(4, 20);
    for (int y = 0; y < kStampSize; ++y) {
      for (int x = 0; x < kStampSize; ++x) {
        const double light = std::exp(-std::hypot(x - centre_x, y - centre_y) / radius);
        images.push_back(static_cast<float>(light + random.uniform(0, 0.2)));
      }
    }
  }
  return images;
}

/// Larger than training starts with, and with biases, so that every layer leaves its mark.
Weights test_weights(const NetworkConfig& network, Random& random) {
  Weights weights = initial_weights(network, 1);
  for (NamedArray& array : weights) {
    for (float& value : array.values) {
      value = static_cast<float>(array.shape.size() == 1 ? random.uniform(0, 0.05) : 1.4 * value);
    }
  }
  return weights;
}

void use_latents_as_codebook(Weights& weights, std::span<const float> latents, Random& random) {
  NamedArray& codebook = *std::ranges::find(weights, kCodebook, &NamedArray::name);
  const Index dim = codebook.shape[1];
  for (Index k = 0; k < codebook.shape[0]; ++k) {
    std::ranges::copy(latents.subspan(random.below(std::ssize(latents) / dim) * dim, dim),
                      codebook.values.begin() + k * dim);
  }
}

Weights scaled(Weights weights, float factor) {
  for (NamedArray& array : weights) {
    for (float& value : array.values) {
      value *= factor;
    }
  }
  return weights;
}

std::vector<float> movement(const Weights& before, const Weights& after) {
  std::vector<float> result;
  for (std::size_t i = 0; i < before.size(); ++i) {
    std::ranges::transform(after[i].values, before[i].values, std::back_inserter(result),
                           std::minus());
  }
  return result;
}

}  // namespace

void check_against_cpu(Backend& device, NetworkConfig network, TrainConfig training, Dtype type) {
  // Of the user's settings, keep those that choose which operations run.
  training = {.steps = 1,
              .batch = std::min<Index>(training.batch, 32),
              .silhouette_start = 0,
              .silhouette_gradient = training.silhouette_gradient,
              .ema = training.ema,
              .pair_weight = kContrastTraining.pair_weight,
              .pair_temperature = kContrastTraining.pair_temperature,
              .augmentation = kContrastTraining.augmentation};
  network.learn_projection = false;  // The gradient of its bias is nothing but rounding.
  const Tolerances tolerance = type == Dtype::kF32 ? kExact : kMixed;
  const Judge judge(device);
  Random random(1);
  const std::vector<float> images =
      test_images(training.batch * (network.contrastive() ? 2 : 1), random);
  Weights weights = test_weights(network, random);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  Autoencoder found(device, network, training, weights, type, 1);
  Autoencoder expected(*cpu, network, training, weights, Dtype::kF32, 1);
  const std::array models{&found, &expected};

  // A recorded sequence is replayed from its second run on. Spend the first on empty input.
  std::vector<Operation> rest_of_step;
  for (const Autoencoder* model : models) {
    Backend& backend = model->arena.backend();
    rest_of_step.push_back(backend.record(chain({model->decode, model->backward})));
    rest_of_step.back()();
    backend.upload(model->images, images);
    model->encode();
  }
  const std::vector<float> latents = read_floats(device, found.latents);
  judge.compare("the encoder's output", latents, read_floats(*cpu, expected.latents),
                tolerance.forward);

  // From here both sides get the same input, or rounding would send them to different codes.
  write_floats(*cpu, expected.latents, latents);
  if (network.quantised()) {
    use_latents_as_codebook(weights, latents, random);
  }
  for (Autoencoder* model : models) {
    model->parameters.set_weights(weights);
  }
  chain(rest_of_step)();
  judge.compare("the reconstruction", read_floats(device, found.reconstruction),
                read_floats(*cpu, expected.reconstruction), kMixed.forward);
  const float loss_scale = device.download(found.state)[0].loss_scale;
  const Weights found_gradients = scaled(found.parameters.gradients(), 1 / loss_scale);
  const Weights gradients = expected.parameters.gradients();
  for (Index i = std::ssize(gradients) - 1; i >= 0; --i) {
    judge.compare("the gradient of " + gradients[i].name, found_gradients[i].values,
                  gradients[i].values, tolerance.gradient);
  }

  found.parameters.set_gradients(scaled(gradients, loss_scale));
  found.update();
  expected.update();
  judge.compare("the update", movement(weights, found.parameters.weights()),
                movement(weights, expected.parameters.weights()), kMixed.forward);
  const StepRecord a = device.download(found.history)[0];
  const StepRecord b = cpu->download(expected.history)[0];
  judge.compare("the loss", std::array{a.error}, std::array{b.error}, tolerance.forward);
  judge.compare("the contrastive loss", std::array{a.pair_loss}, std::array{b.pair_loss},
                kMixed.forward);
  judge.compare("the perplexity", std::array{a.perplexity}, std::array{b.perplexity},
                kMixed.forward);
  judge.compare("the silhouette", std::array{1 + a.silhouette}, std::array{1 + b.silhouette},
                kMixed.forward);
}

}  // namespace vqmorph
