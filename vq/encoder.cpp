#include "vq/encoder.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/shared_math.hpp"
#include "vq/outline.hpp"

namespace vqmorph {
namespace {

Prediction predict(std::span<const Trait> traits, std::span<const float> logits,
                   std::span<const float> whitened) {
  Prediction said;
  said.traits.values.fill(NAN);
  for (std::size_t i = 0; i < traits.size(); ++i) {
    said.traits[traits[i]] = sigmoid(logits[i]);
  }
  said.novelty =
      std::sqrt(std::inner_product(whitened.begin(), whitened.end(), whitened.begin(), 0.F) /
                static_cast<float>(whitened.size()));
  return said;
}

}  // namespace

Encoder::Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights, Index batch)
    : config_(config),
      codebook_(Outline(config).codebook),
      traits_(traits_named(config.outputs)),
      batch_(batch > 0 ? batch : backend.encoding_batch()),
      arena_(backend),
      parameters_(arena_, weights, Dtype::kF32) {}

const Encoder::Pass& Encoder::pass(Index batch) {
  if (const auto planned = passes_.find(batch); planned != passes_.end()) {
    return planned->second;
  }
  Tape tape(variables_of(config_), arena_, parameters_);
  const Trace trace = trace_encoding(tape, config_, batch);
  Pass made{trace.batch, Program(backend())};
  tape.plan_forward(made.program);
  made.codes = trace.quantised ? trace.quantised->codes : View<Code>();
  made.latents = trace.latents->tensor;
  if (!tape.centred.empty()) {
    made.centred = tape.centred.front();
  }
  if (config_.taught()) {
    made.features = trace.features->tensor;
    made.logits = trace.logits->tensor;
    made.whitened = trace.whitened->tensor;
  }
  made.forward = backend().record(made.program);
  return passes_.emplace(batch, std::move(made)).first->second;
}

void Encoder::encode(const Examples& examples, CodeMatrix& codes, Wanted wanted) {
  const std::span<const float> stamps = examples.stamps;
  const std::size_t each = config_.numbers.size();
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
    encode(resident, rows, examples.numbers.subspan(first / pixels * each, rows.size() * each),
           codes, wanted);
  }
}

void Encoder::encode(View<const float> stamps, std::span<const Index> rows,
                     std::span<const float> numbers, CodeMatrix& codes, Wanted wanted) {
  // The CPU's kernels give an image the same bits in a batch of any size, so the last few need not
  // pay for a whole one. cuDNN chooses its algorithm by the batch.
  const Index left = std::ssize(rows) % batch_;
  const Index singles = backend().name() == "cpu" && 3 * left < batch_ ? left : 0;
  if (singles < std::ssize(rows)) {
    run(pass(batch_), stamps, rows.first(rows.size() - singles), numbers, codes, wanted);
  }
  if (singles > 0) {
    run(pass(1), stamps, rows.last(singles), numbers.last(singles * config_.numbers.size()), codes,
        wanted);
  }
}

void Encoder::run(const Pass& pass, View<const float> stamps, std::span<const Index> rows,
                  std::span<const float> numbers, CodeMatrix& codes, Wanted wanted) {
  const Index pixels = config_.stamp.count();
  const Index count = std::ssize(rows);
  const Index batch = pass.batch.rows;
  const Index told = std::ssize(config_.numbers);
  staged_numbers_.resize(count * told);
  std::ranges::copy(numbers.first(count * told), staged_numbers_.host().begin());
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
      backend().start_copy(pass.batch.stamps.data + (start - first) * pixels,
                           stamps.data + rows[start] * pixels,
                           (end - start) * pixels * Index{sizeof(float)});
    }
    if (told > 0) {
      backend().start_copy(pass.batch.numbers.data, &staged_numbers_.host()[first * told],
                           (last - first) * told * Index{sizeof(float)});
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
  const std::size_t outputs = traits_.size();
  for (Index i = 0; !logits.empty() && i < count; ++i) {
    wanted.predictions->push_back(predict(traits_, std::span(logits).subspan(i * outputs, outputs),
                                          std::span(whitened).subspan(i * each, each)));
  }
}

void Encoder::centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     const Examples& examples, std::span<const std::int32_t> rows) {
  Encoder encoder(backend, config, weights);
  const Pass& pass = encoder.pass(encoder.batch_);
  const auto& [layer, output] = pass.centred;
  std::vector<float>& bias = std::ranges::find(weights, layer + ".bias", &NamedArray::name)->values;
  std::vector<double> sums(bias.size());
  for (Index first = 0; first < std::ssize(rows); first += encoder.batch_) {
    const Index count = std::min(encoder.batch_, std::ssize(rows) - first);
    pass.batch.load(backend, examples, rows.subspan(first, count));
    pass.forward();
    const std::vector<float> found = read_floats(backend, output);
    for (Index i = 0; i < count * std::ssize(bias); ++i) {
      sums[i % bias.size()] += found[i];
    }
  }
  for (std::size_t i = 0; i < bias.size(); ++i) {
    bias[i] -= static_cast<float>(sums[i] / static_cast<double>(rows.size()));
  }
}

}  // namespace vqmorph
