// One block a view. The view stays in shared memory from its sampling, through both blurs, to its
// contrast, so the stamp is read once and the result written once.
#include "kernels/cuda/device.cuh"
#include "kernels/view_math.hpp"

namespace vqmorph::cuda {
namespace {

constexpr int kMaxPixels = kMaxViewSide * kMaxViewSide;

/// At `place` in a line of `side` numbers that lie `step` apart. Its ends continue outwards.
__device__ float blurred(const Blur& blur, const float* line, int step, int place, int side) {
  const auto at = [=](int i) {
    const int raised = i < 0 ? 0 : i;
    const int offset = (raised < side ? raised : side - 1) * step;
    return line[offset];
  };
  float sum = blur.taps[0] * at(place);
  for (int i = 1; i <= kBlurReach; ++i) {
    sum += blur.taps[i] * (at(place - i) + at(place + i));
  }
  return sum;
}

__global__ void views_kernel(Views op) {
  __shared__ ViewPlan plan;
  __shared__ Blur fine_blur;
  __shared__ Blur broad_blur;
  __shared__ float light[kMaxPixels];
  __shared__ float fine[kMaxPixels];
  __shared__ float broad[kMaxPixels];
  const Index view = block_in_grid();
  const int side = static_cast<int>(op.side);
  const int pixels = side * side;
  if (thread_in_block() == 0) {
    plan = plan_view(op, view);
    fine_blur = Blur::of(op.local_contrast.fine_sigma);
    broad_blur = Blur::of(op.local_contrast.broad_sigma);
  }
  __syncthreads();
  const float* stamp = op.stamps.data + view / op.copies * op.stamp_side * op.stamp_side * op.bands;
  for (int i = thread_in_block(); i < pixels; i += kThreads) {
    const float x = view_coordinate(i % side, side);
    const float y = view_coordinate(i / side, side);
    const float sample = sample_stamp(stamp, plan, x, y);
    light[i] = op.state.data != nullptr ? augment(sample, plan, x, y, i) : sample;
  }
  __syncthreads();
  for (int i = thread_in_block(); i < pixels; i += kThreads) {
    fine[i] = blurred(fine_blur, light + i % side, side, i / side, side);
    broad[i] = blurred(broad_blur, light + i % side, side, i / side, side);
  }
  __syncthreads();
  for (int i = thread_in_block(); i < pixels; i += kThreads) {
    const int x = i % side;
    store(op.views, (view * pixels + i) * op.bands,
          view_pixel(op.local_contrast, blurred(fine_blur, fine + i - x, 1, x, side),
                     blurred(broad_blur, broad + i - x, 1, x, side), view_coordinate(x, side),
                     view_coordinate(i / side, side)));
  }
  for (Index band = 1; band < op.bands; ++band) {
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      light[i] = sample_colour(stamp, band, plan, view_coordinate(i % side, side),
                               view_coordinate(i / side, side));
    }
    __syncthreads();
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      broad[i] = blurred(broad_blur, light + i % side, side, i / side, side);
    }
    __syncthreads();
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      const int x = i % side;
      store(op.views, (view * pixels + i) * op.bands + band,
            colour_pixel(blurred(broad_blur, broad + i - x, 1, x, side), view_coordinate(x, side),
                         view_coordinate(i / side, side)));
    }
  }
}

}  // namespace

Operation plan(Context& context, const Views& op) {
  return launcher(context, views_kernel, blocks_for(op.views.size, op.side * op.side * op.bands),
                  op);
}

}  // namespace vqmorph::cuda
