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
  __shared__ float down[kMaxPixels];  // A third array would pass the 48 KiB of a block.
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
  // Calls use(pixel, its blurred light).
  const auto blur_light = [&](const Blur& blur, auto use) {
    __syncthreads();
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      down[i] = blurred(blur, light + i % side, side, i / side, side);
    }
    __syncthreads();
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      use(i, blurred(blur, down + i - i % side, 1, i % side, side));
    }
  };
  const auto put = [&](int i, Index channel, float value) {
    store(op.views, (view * pixels + i) * op.channels() + channel, value);
  };
  const bool with_brightness = op.local_contrast.with_brightness;
  float fine[kMaxPixels / kThreads]{};
  blur_light(fine_blur, [&](int i, float value) { fine[i / kThreads] = value; });
  blur_light(broad_blur, [&](int i, float broad) {
    if (with_brightness) {
      put(i, 0, brightness_pixel(fine[i / kThreads]));
    }
    put(i, with_brightness ? 1 : 0,
        view_pixel(op.local_contrast, fine[i / kThreads], broad, view_coordinate(i % side, side),
                   view_coordinate(i / side, side)));
  });
  for (Index band = 1; band < op.bands && !with_brightness; ++band) {
    for (int i = thread_in_block(); i < pixels; i += kThreads) {
      light[i] = sample_colour(stamp, band, plan, view_coordinate(i % side, side),
                               view_coordinate(i / side, side));
    }
    blur_light(broad_blur, [&](int i, float broad) {
      put(i, band,
          colour_pixel(broad, view_coordinate(i % side, side), view_coordinate(i / side, side)));
    });
  }
}

}  // namespace

Operation plan(Context& context, const Views& op) {
  return launcher(context, views_kernel,
                  blocks_for(op.views.size, op.side * op.side * op.channels()), op);
}

}  // namespace vqmorph::cuda
