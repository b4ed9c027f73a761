#include <cmath>
#include <numeric>

#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

float mean(View<const float> sums, Index count) {
  return static_cast<float>(std::accumulate(sums.data, sums.data + sums.size, 0.0) /
                            static_cast<double>(count));
}

}  // namespace

Operation plan(const EndStep& op) {
  return [op] {
    StepRecord record;
    record.error = mean(op.image_errors, op.pixels);
    record.cross_entropy = mean(op.entropies, op.pixels);
    record.pair_loss = op.pair_losses ? mean(op.pair_losses, op.pair_losses.size) : 0;
    if (op.counts) {
      const Index rows = op.latent_errors.size;
      float entropy = 0;
      for (Index k = 0; k < op.counts.size; ++k) {
        if (op.counts.data[k] > 0) {
          const float share = static_cast<float>(op.counts.data[k]) / static_cast<float>(rows);
          entropy -= share * std::log(share);
          ++record.codes_used;
        }
      }
      record.latent_error = mean(op.latent_errors, rows * op.dim);
      record.perplexity = std::exp(entropy);
      record.silhouette = op.silhouette ? *op.silhouette.data : NAN;
    }
    op.history.data[op.state.data->step] = record;
    advance_state(*op.state.data, op.scale_loss);
  };
}

}  // namespace vqmorph::cpu
