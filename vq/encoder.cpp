#include "vq/encoder.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/shared_math.hpp"
#include "vq/architecture.hpp"
#include "vq/encoding_networks.hpp"
#include "vq/quantiser.hpp"

namespace vqmorph {
namespace {

Prediction predict(std::span<const float> logits, std::span<const float> whitened) {
  Prediction said;
  std::ranges::transform(logits, said.traits.values.begin(), sigmoid);
  said.novelty =
      std::sqrt(std::inner_product(whitened.begin(), whitened.end(), whitened.begin(), 0.F) /
                static_cast<float>(whitened.size()));
  return said;
}

}  // namespace

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights)
    : arena_(backend),
      parameters_(arena_, weights, Dtype::kF32),
      images_(arena_.zeros<float>(kBatch * config.stamp.count())),
      program_(backend) {
  const EncodingNetworks networks(arena_, program_, config, parameters_, images_,
                                  {.copies = config.views});
  const Quantiser quantiser(arena_, parameters_, networks.encoder.output());
  quantiser.add_forward(program_);
  codes_ = quantiser.codes();
  latents_ = networks.encoder.output().value;
  centred_ = networks.encoder.output_of(centred_layer(config));
  if (const auto& backbone = networks.backbone) {
    const auto output_of = [&](ModelFamily::Part part) {
      const Network network(arena_, part(config), parameters_, backbone->output(), false);
      network.add_forward(program_);
      return network.output().value;
    };
    features_ = backbone->output().value;
    logits_ = output_of(config.model->predictor);
    whitened_ = output_of(config.model->novelty);
  }
  forward_ = backend.record(program_);
}

void Encoder::encode(std::span<const float> stamps, CodeMatrix& codes, Wanted wanted) {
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
    append(latents_.data, latents_.size, wanted.latents);
    append(features_.data, features_.size, wanted.features);
    if (wanted.predictions != nullptr) {
      std::vector<float> logits;
      std::vector<float> whitened;
      append(logits_.data, logits_.size, &logits);
      append(whitened_.data, whitened_.size, &whitened);
      const Index each = whitened_.size / kBatch;
      for (Index i = 0; i < std::ssize(logits) / kTraitCount; ++i) {
        wanted.predictions->push_back(
            predict(std::span(logits).subspan(i * kTraitCount, kTraitCount),
                    std::span(whitened).subspan(i * each, each)));
      }
    }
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
