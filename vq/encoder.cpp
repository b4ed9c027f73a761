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

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights, Index batch)
    : config_(config),
      batch_(batch > 0 ? batch : backend.encoding_batch()),
      arena_(backend),
      parameters_(arena_, weights, Dtype::kF32) {}

const Encoder::Pass& Encoder::pass(Index batch) {
  if (const auto planned = passes_.find(batch); planned != passes_.end()) {
    return planned->second;
  }
  Pass made{batch, arena_.zeros<float>(batch * config_.stamp.count()), Program(backend())};
  const EncodingNetworks networks(arena_, made.program, config_, parameters_, made.images,
                                  {.copies = config_.views});
  const Quantiser quantiser(arena_, parameters_, networks.encoder.output());
  quantiser.add_forward(made.program);
  made.codes = quantiser.codes();
  made.latents = networks.encoder.output().value;
  made.centred = networks.encoder.output_of(centred_layer(config_));
  if (const auto& backbone = networks.backbone) {
    const auto output_of = [&](ModelFamily::Part part) {
      const Network network(arena_, part(config_), parameters_, backbone->output(), false);
      network.add_forward(made.program);
      return network.output().value;
    };
    made.features = backbone->output().value;
    made.logits = output_of(config_.model->predictor);
    made.whitened = output_of(config_.model->novelty);
  }
  made.forward = backend().record(made.program);
  return passes_.emplace(batch, std::move(made)).first->second;
}

void Encoder::encode(std::span<const float> stamps, CodeMatrix& codes, Wanted wanted) {
  const Index pixels = config_.stamp.count();
  const Index size = 8 * batch_ * pixels;
  for (Index first = 0; first < std::ssize(stamps); first += size) {
    const std::span part = stamps.subspan(first, std::min(size, std::ssize(stamps) - first));
    View<const float> resident{part.data(), std::ssize(part)};
    if (!backend().shares_memory()) {
      staged_stamps_.resize(resident.size);
      std::ranges::copy(part, staged_stamps_.host().begin());
      staged_stamps_.send();
      resident = staged_stamps_.device();
    }
    std::vector<Index> rows(resident.size / pixels);
    std::iota(rows.begin(), rows.end(), 0);
    encode(resident, rows, codes, wanted);
  }
}

void Encoder::encode(View<const float> stamps, std::span<const Index> rows, CodeMatrix& codes,
                     Wanted wanted) {
  // The CPU's kernels give an image the same bits in a batch of any size, so the last few need not
  // pay for a whole one. cuDNN chooses its algorithm by the batch.
  const Index left = std::ssize(rows) % batch_;
  const Index singles = backend().name() == "cpu" && 3 * left < batch_ ? left : 0;
  if (singles < std::ssize(rows)) {
    run(pass(batch_), stamps, rows.first(rows.size() - singles), codes, wanted);
  }
  if (singles > 0) {
    run(pass(1), stamps, rows.last(singles), codes, wanted);
  }
}

void Encoder::run(const Pass& pass, View<const float> stamps, std::span<const Index> rows,
                  CodeMatrix& codes, Wanted wanted) {
  const Index pixels = config_.stamp.count();
  const Index count = std::ssize(rows);
  const Index batch = pass.batch;
  codes.positions = pass.codes.size / batch;
  std::vector<float> logits;
  std::vector<float> whitened;
  const bool predicting = wanted.predictions != nullptr;
  // Calls visit(a batch's rows, their size, where they wait, where they go) for all that is wanted.
  const auto for_outputs = [&](const auto& visit) {
    visit(pass.codes.data, pass.codes.size, staged_codes_, codes.values);
    auto staged = staged_floats_.begin();
    for (const auto& [found, all] : {std::pair(pass.latents, wanted.latents),
                                     {pass.features, wanted.features},
                                     {pass.logits, predicting ? &logits : nullptr},
                                     {pass.whitened, predicting ? &whitened : nullptr}}) {
      if (all != nullptr && found.size > 0) {
        visit(found.data, found.size, *staged++, *all);
      }
    }
  };
  for_outputs([&](const void* /*found*/, Index size, auto& staged, auto& /*all*/) {
    staged.resize(ceil_div(count, batch) * size);
  });
  // The host waits once, for all the batches.
  for (Index first = 0; first < count; first += batch) {
    const Index last = std::min(first + batch, count);
    for (Index start = first, end = first + 1; start < last; start = end++) {
      while (end < last && rows[end] == rows[end - 1] + 1) {
        ++end;
      }
      backend().start_copy(pass.images.data + (start - first) * pixels,
                           stamps.data + rows[start] * pixels,
                           (end - start) * pixels * Index{sizeof(float)});
    }
    pass.forward();
    for_outputs([&]<class T>(const void* found, Index size, Staged<T>& staged, auto& /*all*/) {
      backend().start_copy(&staged.host()[first / batch * size], found, size * Index{sizeof(T)});
    });
  }
  backend().synchronize();
  for_outputs([&](const void* /*found*/, Index size, auto& staged, auto& all) {
    all.insert(all.end(), staged.host().begin(), staged.host().begin() + size / batch * count);
  });
  const Index each = pass.whitened.size / batch;
  for (Index i = 0; predicting && i < std::ssize(logits) / kTraitCount; ++i) {
    wanted.predictions->push_back(predict(std::span(logits).subspan(i * kTraitCount, kTraitCount),
                                          std::span(whitened).subspan(i * each, each)));
  }
}

void Encoder::centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     std::span<const float> stamps, std::span<const std::int32_t> rows) {
  Encoder encoder(backend, config, weights);
  const Pass& pass = encoder.pass(encoder.batch_);
  std::vector<float>& bias =
      std::ranges::find(weights, centred_layer(config) + ".bias", &NamedArray::name)->values;
  const Index pixels = config.stamp.count();
  std::vector<double> sums(bias.size());
  for (Index first = 0; first < std::ssize(rows); first += pass.batch) {
    const Index count = std::min(pass.batch, std::ssize(rows) - first);
    for (Index i = 0; i < count; ++i) {
      backend.upload(pass.images.slice(i * pixels, pixels),
                     stamps.subspan(rows[first + i] * pixels, pixels));
    }
    pass.forward();
    const std::vector<float> found = read_floats(backend, pass.centred);
    for (Index i = 0; i < count * std::ssize(bias); ++i) {
      sums[i % bias.size()] += found[i];
    }
  }
  for (std::size_t i = 0; i < bias.size(); ++i) {
    bias[i] -= static_cast<float>(sums[i] / static_cast<double>(rows.size()));
  }
}

}  // namespace vqmorph
