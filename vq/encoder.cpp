#include "vq/encoder.hpp"

#include <algorithm>

#include "vq/architecture.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights)
    : arena_(backend),
      parameters_(arena_, weights, Dtype::kF32),
      images_(arena_.zeros<float>(kBatch * kStampPixels)),
      program_(backend) {
  const Architecture architecture = trained_encoder_architecture(config);
  FeatureMap input{architecture.input, as_tensor(images_)};
  if (config.contrastive()) {
    input = make_map(arena_, architecture.input, kBatch * config.views, Dtype::kF32, false);
    program_.add("batch/views", Views{images_, config.views, architecture.input.size,
                                      config.local_contrast, input.value});
  }
  const Network network(arena_, architecture, parameters_, input, false);
  const Quantiser quantiser(arena_, parameters_, network.output());
  network.add_forward(program_);
  quantiser.add_forward(program_);
  codes_ = quantiser.codes();
  latents_ = network.output().value;
  projections_ = network.output_of(kProjection);
  forward_ = backend.record(program_);
}

void Encoder::encode(std::span<const float> stamps, CodeMatrix& result) {
  Backend& backend = arena_.backend();
  result.positions = codes_.size / kBatch;
  for (Index first = 0; first < std::ssize(stamps); first += images_.size) {
    const auto batch = stamps.subspan(first, std::min(images_.size, std::ssize(stamps) - first));
    backend.upload(images_, batch);
    forward_();
    const std::vector<Code> codes =
        backend.download(codes_.slice(0, std::ssize(batch) / kStampPixels * result.positions));
    result.values.insert(result.values.end(), codes.begin(), codes.end());
  }
}

void Encoder::centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     std::span<const float> stamps, std::span<const std::int32_t> rows) {
  const Encoder encoder(backend, config, weights);
  std::vector<float>& bias =
      std::ranges::find(weights, std::string(kProjection) + ".bias", &NamedArray::name)->values;
  std::vector<double> sums(bias.size());
  for (Index first = 0; first < std::ssize(rows); first += kBatch) {
    const Index count = std::min(kBatch, std::ssize(rows) - first);
    for (Index i = 0; i < count; ++i) {
      backend.upload(encoder.images_.slice(i * kStampPixels, kStampPixels),
                     stamps.subspan(rows[first + i] * kStampPixels, kStampPixels));
    }
    encoder.forward_();
    const std::vector<float> found = read_floats(backend, encoder.projections_);
    for (Index i = 0; i < count * std::ssize(bias); ++i) {
      sums[i % bias.size()] += found[i];
    }
  }
  for (std::size_t i = 0; i < bias.size(); ++i) {
    bias[i] -= static_cast<float>(sums[i] / static_cast<double>(rows.size()));
  }
}

}  // namespace vqmorph
