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
  constexpr Index kPart = 8 * kBatch;
  codes.positions = codes_.size / kBatch;
  const Index part = kPart * images_.size / kBatch;
  for (Index first = 0; first < std::ssize(stamps); first += part) {
    encode_part(stamps.subspan(first, std::min(part, std::ssize(stamps) - first)), codes, wanted);
  }
}

void Encoder::encode_part(std::span<const float> stamps, CodeMatrix& codes, Wanted wanted) {
  Backend& backend = arena_.backend();
  const Index pixels = images_.size / kBatch;
  const Index count = std::ssize(stamps) / pixels;
  std::vector<float> logits;
  std::vector<float> whitened;
  const bool predicting = wanted.predictions != nullptr;
  // Calls visit(a batch's rows, their size, where they wait, where they go) for all that is wanted.
  const auto for_outputs = [&](const auto& visit) {
    visit(codes_.data, codes_.size, staged_codes_, codes.values);
    auto staged = staged_floats_.begin();
    for (const auto& [rows, all] : {std::pair(latents_, wanted.latents),
                                    {features_, wanted.features},
                                    {logits_, predicting ? &logits : nullptr},
                                    {whitened_, predicting ? &whitened : nullptr}}) {
      if (all != nullptr && rows.size > 0) {
        visit(rows.data, rows.size, *staged++, *all);
      }
    }
  };
  staged_stamps_.resize(std::ssize(stamps));
  std::ranges::copy(stamps, staged_stamps_.host().begin());
  for_outputs([&](const void* /*rows*/, Index size, auto& staged, auto& /*all*/) {
    staged.resize(ceil_div(count, kBatch) * size);
  });
  // The host waits once, for all the batches.
  for (Index first = 0; first < count; first += kBatch) {
    backend.start_copy(images_.data, &staged_stamps_.host()[first * pixels],
                       std::min(kBatch, count - first) * pixels * Index{sizeof(float)});
    forward_();
    for_outputs([&]<class T>(const void* rows, Index size, Staged<T>& staged, auto& /*all*/) {
      backend.start_copy(&staged.host()[first / kBatch * size], rows, size * Index{sizeof(T)});
    });
  }
  backend.synchronize();
  for_outputs([&](const void* /*rows*/, Index size, auto& staged, auto& all) {
    all.insert(all.end(), staged.host().begin(), staged.host().begin() + size / kBatch * count);
  });
  const Index each = whitened_.size / kBatch;
  for (Index i = 0; predicting && i < std::ssize(logits) / kTraitCount; ++i) {
    wanted.predictions->push_back(predict(std::span(logits).subspan(i * kTraitCount, kTraitCount),
                                          std::span(whitened).subspan(i * each, each)));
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
