// Two launches: each query's softmax, and then the products of those with the tokens. The backward
// pass finds the softmaxes again. A galaxy's map has few tokens, so they can all be stored.
#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

struct Attention {
  Attend op;
  float* chances;  ///< images x heads x queries x keys
  float* slopes;   ///< The gradients of the products that those came from.

  /// Of a head's first number, in a tensor whose tokens have `parts` parts.
  [[nodiscard]] __device__ Index place(Index image, Index token, int part, int parts,
                                       Index head) const {
    return (((image * op.tokens + token) * parts + part) * op.heads + head) * op.depth;
  }

  [[nodiscard]] __device__ float dot(Tensor left, Index first, Index in_input) const {
    float sum = 0;
    for (Index d = 0; d < op.depth; ++d) {
      sum += load(left, first + d) * load(op.input, in_input + d);
    }
    return sum;
  }
};

/// One warp a query. Its lanes share out the keys.
__global__ void attention_softmax_kernel(Attention all) {
  const Attend& op = all.op;
  const int row = thread_in_grid() / kWarp;
  if (row * op.depth * 3 >= op.input.size) {
    return;
  }
  const auto tokens = static_cast<int>(op.tokens);
  const int lane = thread_in_block() % kWarp;
  const int query = row % tokens;
  const int head = row / tokens % static_cast<int>(op.heads);
  const int image = row / tokens / static_cast<int>(op.heads);
  const float scale = 1 / sqrtf(static_cast<float>(op.depth));
  float* chances = all.chances + Index{row} * tokens;
  float largest = -INFINITY;
  for (int key = lane; key < tokens; key += kWarp) {
    chances[key] = scale * all.dot(op.input, all.place(image, query, 0, 3, head),
                                   all.place(image, key, 1, 3, head));
    largest = fmaxf(largest, chances[key]);
  }
  largest = warp_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int key = lane; key < tokens; key += kWarp) {
    sum += chances[key] = expf(chances[key] - largest);
  }
  sum = warp_sum(sum);
  for (int key = lane; key < tokens; key += kWarp) {
    chances[key] /= sum;
  }
  if (op.gradient.data == nullptr) {
    return;
  }
  float* slopes = all.slopes + Index{row} * tokens;
  float mean = 0;
  for (int key = lane; key < tokens; key += kWarp) {
    slopes[key] = all.dot(op.gradient, all.place(image, query, 0, 1, head),
                          all.place(image, key, 2, 3, head));
    mean += chances[key] * slopes[key];
  }
  mean = warp_sum(mean);
  for (int key = lane; key < tokens; key += kWarp) {
    slopes[key] = scale * chances[key] * (slopes[key] - mean);
  }
}

/// One thread a result. Neighbouring threads share their factors, and read neighbouring numbers.
__global__ void attention_products_kernel(Attention all) {
  const Attend& op = all.op;
  const int i = thread_in_grid();
  if (i >= op.output.size) {
    return;
  }
  const bool backward = op.gradient.data != nullptr;
  const int parts = backward ? 3 : 1;
  const auto tokens = static_cast<int>(op.tokens);
  const auto depth = static_cast<int>(op.depth);
  const auto heads = static_cast<int>(op.heads);
  const int head = i / depth % heads;
  const int part = i / depth / heads % parts;
  const int token = i / depth / heads / parts % tokens;
  const Index image = i / depth / heads / parts / tokens;
  // Forwards, chances x values. Backwards: slopes x keys, slopes' x queries, chances' x gradient.
  const float* factors =
      (backward && part < 2 ? all.slopes : all.chances) + (image * heads + head) * tokens * tokens;
  const int read = backward ? 1 - part : 2;
  float sum = 0;
  for (int other = 0; other < tokens; ++other) {
    sum += factors[part == 0 ? token * tokens + other : other * tokens + token] *
           (part == 2 ? load(op.gradient, all.place(image, other, 0, 1, head) + i % depth)
                      : load(op.input, all.place(image, other, read, 3, head) + i % depth));
  }
  store(op.output, i, sum);
}

}  // namespace

Operation plan(Context& context, const Attend& op) {
  const Index rows = op.input.size / (3 * op.depth);
  const Scratch<float> scratch = context.scratch<float>((op.gradient ? 2 : 1) * rows * op.tokens);
  const Attention all{op, scratch.get(), scratch.get() + rows * op.tokens};
  return holding(
      scratch,
      chain({launcher(context, attention_softmax_kernel, blocks_for(rows * kWarp), all),
             launcher(context, attention_products_kernel, blocks_for(op.output.size), all)}));
}

}  // namespace vqmorph::cuda
