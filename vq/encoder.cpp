#include "vq/encoder.hpp"

#include <algorithm>

#include "vq/architecture.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights)
    : arena_(backend),
      parameters_(arena_, weights, Dtype::kF32),
      images_(arena_.zeros<float>(kBatch * config.stamp.count())),
      program_(backend) {
  const FeatureMap input =
      plan_input(arena_, program_, config, images_, Dtype::kF32, {.copies = config.views});
  const Network network(arena_, trained_encoder(config), parameters_, input, false);
  const Quantiser quantiser(arena_, parameters_, network.output());
  network.add_forward(program_);
  quantiser.add_forward(program_);
  codes_ = quantiser.codes();
  latents_ = network.output().value;
  centred_ = network.output_of(centred_layer(config));
  if (const ModelFamily::Part part = config.model->predictor; part != nullptr) {
    const Network predictor(arena_, part(config), parameters_, network.output(), false);
    predictor.add_forward(program_);
    outputs_ = predictor.output().value;
  }
  forward_ = backend.record(program_);
}

void Encoder::encode(std::span<const float> stamps, CodeMatrix& codes, std::vector<float>* features,
                     std::vector<float>* outputs) {
  Backend& backend = arena_.backend();
  codes.positions = codes_.size / kBatch;
  for (Index first = 0; first < std::ssize(stamps); first += images_.size) {
    const auto batch = stamps.subspan(first, std::min(images_.size, std::ssize(stamps) - first));
    backend.upload(images_, batch);
    forward_();
    const auto append = [&]<class T>(const void* rows, Index size, std::vector<T>* all) {
      if (all != nullptr && size > 0) {
        const Index count = size / kBatch * (std::ssize(batch) / (images_.size / kBatch));
        all->resize(all->size() + count);
        backend.copy(&*(all->end() - count), rows, count * Index{sizeof(T)});
      }
    };
    append(codes_.data, codes_.size, &codes.values);
    append(latents_.data, latents_.size, features);
    append(outputs_.data, outputs_.size, outputs);
  }
}

void Encoder::centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     std::span<const float> stamps, std::span<const std::int32_t> rows) {
  const Encoder encoder(backend, config, weights);
  std::vector<float>& bias =
      std::ranges::find(weights, centred_layer(config) + ".bias", &NamedArray::name)->values;
  const Index pixels = config.stamp.count();
  std::vector<double> sums(bias.size());
  for (Index first = 0; first < std::ssize(rows); first += kBatch) {
    const Index count = std::min(kBatch, std::ssize(rows) - first);
    for (Index i = 0; i < count; ++i) {
      backend.upload(encoder.images_.slice(i * pixels, pixels),
                     stamps.subspan(rows[first + i] * pixels, pixels));
    }
    encoder.forward_();
    const std::vector<float> found = read_floats(backend, encoder.centred_);
    for (Index i = 0; i < count * std::ssize(bias); ++i) {
      sums[i % bias.size()] += found[i];
    }
  }
  for (std::size_t i = 0; i < bias.size(); ++i) {
    bias[i] -= static_cast<float>(sums[i] / static_cast<double>(rows.size()));
  }
}

}  // namespace vqmorph
