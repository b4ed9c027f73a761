// One thread takes a head of an image. The backward pass finds the softmaxes again.
#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/layer_math.hpp"

namespace vqmorph::cpu {
namespace {

/// Of each row, times `scale`.
VQ_VECTORISED void softmaxes(float* rows, Index tokens, float scale) {
  for (float* row = rows; row < rows + tokens * tokens; row += tokens) {
    float largest = row[0];
#pragma omp simd reduction(max : largest)
    for (Index j = 0; j < tokens; ++j) {
      largest = row[j] > largest ? row[j] : largest;
    }
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index j = 0; j < tokens; ++j) {
      row[j] = bounded_exp(scale * (row[j] - largest));
      sum += row[j];
    }
    const float share = 1 / sum;
    for (Index j = 0; j < tokens; ++j) {
      row[j] *= share;
    }
  }
}

/// From the gradients of the softmaxes to those of the products.
VQ_VECTORISED void through_softmaxes(const float* chances, float* slopes, Index tokens,
                                     float scale) {
  for (Index first = 0; first < tokens * tokens; first += tokens) {
    float mean = 0;
#pragma omp simd reduction(+ : mean)
    for (Index j = first; j < first + tokens; ++j) {
      mean += chances[j] * slopes[j];
    }
#pragma omp simd
    for (Index j = first; j < first + tokens; ++j) {
      slopes[j] = scale * chances[j] * (slopes[j] - mean);
    }
  }
}

void attend_head(const Attend& op, Index image, Index head) {
  using onednn::multiply;
  const Index tokens = op.tokens;
  const Index depth = op.depth;
  const Index size = tokens * depth;
  const float scale = 1 / std::sqrt(static_cast<float>(depth));
  float* queries = thread_scratch(5 * size + 2 * tokens * tokens);
  float* keys = queries + size;
  float* values = keys + size;
  float* gradient = values + size;
  float* result = gradient + size;
  float* chances = result + size;
  float* slopes = chances + tokens * tokens;
  // A token of the tensor has `parts` parts, with all the heads in each.
  const auto place = [&](Index token, Index part, Index parts) {
    return (((image * tokens + token) * parts + part) * op.heads + head) * depth;
  };
  const auto read = [&](Tensor from, Index part, Index parts, float* to) {
    for (Index token = 0; token < tokens; ++token) {
      load(from, place(token, part, parts), depth, to + token * depth);
    }
  };
  const auto write_product = [&](onednn::Factor left, const float* right, Index part, Index parts) {
    multiply(tokens, tokens, depth, left, {right, depth}, result, depth);
    for (Index token = 0; token < tokens; ++token) {
      store(result + token * depth, depth, op.output, place(token, part, parts));
    }
  };
  for (Index part = 0; part < 3; ++part) {
    read(op.input, part, 3, queries + part * size);
  }
  multiply(tokens, depth, tokens, {queries, depth}, {keys, depth, true}, chances, tokens);
  softmaxes(chances, tokens, scale);
  if (!op.gradient) {
    write_product({chances, tokens}, values, 0, 1);
    return;
  }
  read(op.gradient, 0, 1, gradient);
  multiply(tokens, depth, tokens, {gradient, depth}, {values, depth, true}, slopes, tokens);
  through_softmaxes(chances, slopes, tokens, scale);
  write_product({slopes, tokens}, keys, 0, 3);
  write_product({slopes, tokens, true}, queries, 1, 3);
  write_product({chances, tokens, true}, gradient, 2, 3);
}

}  // namespace

Operation plan(const Attend& op) {
  return [op] {
#pragma omp parallel for if (worth_threads(op.input.size * op.tokens))
    for (Index i = 0; i < op.input.size / (3 * op.tokens * op.depth); ++i) {
      attend_head(op, i / op.heads, i % op.heads);
    }
  };
}

}  // namespace vqmorph::cpu
