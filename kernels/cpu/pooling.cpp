// Both work a coarse row at a time: two fine rows, each of pairs of pixels.
#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {
namespace {

VQ_VECTORISED void pool_row(const Pool& op, Index row) {
  const Index length = op.size * op.channels;
  float* fine = thread_scratch(3 * length);
  float* coarse = fine + 2 * length;
  load(op.fine, 2 * row * length, 2 * length, fine);
  for (Index x = 0; x < length / 2; x += op.channels) {
    const float* left = fine + 2 * x;
    const float* right = left + op.channels;
#pragma omp simd
    for (Index c = 0; c < op.channels; ++c) {
      const float upper = op.sum ? left[c] + right[c] : std::max(left[c], right[c]);
      const float lower = op.sum ? left[length + c] + right[length + c]
                                 : std::max(left[length + c], right[length + c]);
      coarse[x + c] = op.scale * (op.sum ? upper + lower : std::max(upper, lower));
    }
  }
  store(coarse, length / 2, op.coarse, row * length / 2);
}

VQ_VECTORISED void spread_row(const Upsample& op, Index row) {
  const Index length = op.size * op.channels;
  float* fine = thread_scratch(3 * length);
  float* coarse = fine + 2 * length;
  load(op.coarse, row * length / 2, length / 2, coarse);
  for (Index i = 0; op.scale != 1 && i < length / 2; ++i) {
    coarse[i] *= op.scale;
  }
  if (op.winners) {
    load(op.winners, 2 * row * length, 2 * length, fine);
  }
  for (Index x = 0; x < length / 2; x += op.channels) {
    float* left = fine + 2 * x;
    float* right = left + op.channels;
    if (!op.winners) {
      for (float* pixel : {left, right, left + length, right + length}) {
        std::copy_n(coarse + x, op.channels, pixel);
      }
      continue;
    }
#pragma omp simd
    for (Index c = 0; c < op.channels; ++c) {
      const bool lower =
          std::max(left[length + c], right[length + c]) > std::max(left[c], right[c]);
      const float above = lower ? 0 : coarse[x + c];
      const float below = lower ? coarse[x + c] : 0;
      const bool right_above = right[c] > left[c];
      const bool right_below = right[length + c] > left[length + c];
      left[c] = right_above ? 0 : above;
      right[c] = right_above ? above : 0;
      left[length + c] = right_below ? 0 : below;
      right[length + c] = right_below ? below : 0;
    }
  }
  store(fine, 2 * length, op.fine, 2 * row * length);
}

template <class Op>
Operation row_by_row(const Op& op, void (*kernel)(const Op&, Index)) {
  return [=] {
#pragma omp parallel for if (worth_threads(op.fine.size))
    for (Index row = 0; row < op.fine.size / (2 * op.size * op.channels); ++row) {
      kernel(op, row);
    }
  };
}

}  // namespace

Operation plan(const Pool& op) { return row_by_row(op, pool_row); }

Operation plan(const Upsample& op) { return row_by_row(op, spread_row); }

}  // namespace vqmorph::cpu
