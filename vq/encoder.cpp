#include "vq/encoder.hpp"

#include <algorithm>

#include "vq/architecture.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights, Dtype type)
    : arena_(backend),
      parameters_(arena_, weights, type),
      images_(arena_.zeros<float>(kBatch * kStampPixels)) {
  const Architecture architecture = encoder_architecture(config);
  const FeatureMap input = make_map(arena_, architecture.input, kBatch, type, false);
  const Network network(arena_, architecture, parameters_, input, false);
  const Quantiser quantiser(arena_, parameters_, network.output());
  Program program(arena_);
  program.add("batch/round", Pointwise{as_tensor(images_), input.value});
  network.add_forward(program);
  quantiser.add_forward(program);
  codes_ = quantiser.codes();
  forward_ = backend.record(program);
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

}  // namespace vqmorph
