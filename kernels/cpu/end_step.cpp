#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

float value_of(const Mean& mean) {
  return static_cast<float>(std::accumulate(mean.sums.data, mean.sums.data + mean.sums.size, 0.0) /
                            static_cast<double>(mean.count));
}

}  // namespace

Operation plan(const EndStep& op) {
  return [op, counts = std::vector<int>(op.codebook)]() mutable {
    StepRecord record{.error = value_of(op.error), .latent_error = value_of(op.latent_error)};
    std::ranges::transform(op.terms, record.terms.begin(), value_of);
    if (op.codes) {
      std::ranges::fill(counts, 0);
      for (Index i = 0; i < op.codes.size; ++i) {
        ++counts[op.codes.data[i]];
      }
      float entropy = 0;
      for (const int count : counts) {
        if (count > 0) {
          const float share = static_cast<float>(count) / static_cast<float>(op.codes.size);
          entropy -= share * std::log(share);
          ++record.codes_used;
        }
      }
      record.perplexity = std::exp(entropy);
      record.silhouette = op.silhouette ? *op.silhouette.data : NAN;
    }
    op.history.data[op.state.data->step] = record;
    advance_state(*op.state.data, op.scale_loss);
  };
}

}  // namespace vqmorph::cpu
