#include "vq/validation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace vqmorph {

CodeUse code_use(std::span<const Code> codes) {
  std::vector<Index> counts(kMaxCodebook);
  for (const Code code : codes) {
    ++counts.at(code);
  }
  CodeUse result;
  double entropy = 0;
  for (const Index count : counts) {
    if (count > 0) {
      const double share = static_cast<double>(count) / static_cast<double>(codes.size());
      entropy -= share * std::log(share);
      ++result.used;
    }
  }
  result.perplexity = std::exp(entropy);
  return result;
}

Validation validate(const TrainingStep& model, const Examples& examples,
                    std::span<const std::int32_t> rows) {
  Backend& backend = model.arena.backend();
  const Trace& trace = model.trace;
  const Index batch = trace.batch.rows;
  std::vector<Code> codes;
  double total = 0;
  for (Index first = 0; first < std::ssize(rows); first += batch) {
    const Index count = std::min(batch, std::ssize(rows) - first);
    // The last batch is filled from the start: a model may take the batch's mean.
    std::vector<std::int32_t> chosen(batch);
    std::ranges::generate(chosen, [&, i = first]() mutable { return rows[i++ % rows.size()]; });
    trace.batch.load(backend, examples, chosen);
    model.forward();
    for (const float error : backend.download(trace.objective.errors.slice(0, count))) {
      total += error;
    }
    if (trace.quantised) {
      const View<Code> all = trace.quantised->codes;
      std::ranges::copy(backend.download(all.slice(0, all.size / batch * count)),
                        std::back_inserter(codes));
    }
  }
  return {total / static_cast<double>(std::ssize(rows) * trace.objective.output->shape.count()),
          code_use(codes)};
}

}  // namespace vqmorph
