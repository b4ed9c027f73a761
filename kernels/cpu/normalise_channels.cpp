#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/layer_math.hpp"

namespace vqmorph::cpu {
namespace {

/// Calls visit(numbers, their gradients, where they start, how many) for each run of whole pixels.
[[gnu::always_inline]] inline void each_run(const ChannelStages& stages, Index image, auto visit) {
  const NormaliseChannels& op = stages.op;
  const Index run = round_up(kRun, stages.channels);
  const Index last = (image + 1) * op.pixels * stages.channels;
  float* values = thread_scratch(2 * run);
  for (Index first = image * op.pixels * stages.channels; first < last; first += run) {
    const Index count = std::min(run, last - first);
    load(op.input, first, count, values);
    visit(values, op.gradient ? floats_of(op.gradient, first, count, values + run) : nullptr, first,
          count);
  }
}

VQ_VECTORISED void sum_image(const ChannelStages& stages, Index image) {
  const Index channels = stages.channels;
  const Index own = image * channels;
  const float* origin = stages.origin + own;
  float* sum = stages.sum + own;
  float* squares = stages.squares + own;
  float* gradients = stages.gradients + own;
  float* products = stages.products + own;
  load(stages.op.input, own * stages.op.pixels, channels, stages.origin + own);
  for (float* array : {sum, squares, gradients, products}) {
    std::fill_n(array, channels, 0.F);
  }
  each_run(stages, image,
           [&](const float* values, const float* gradient, Index, Index count)
               __attribute__((always_inline)) {
                 for (Index pixel = 0; pixel < count; pixel += channels) {
#pragma omp simd
                   for (Index c = 0; c < channels; ++c) {
                     const float difference = values[pixel + c] - origin[c];
                     sum[c] += difference;
                     squares[c] += difference * difference;
                   }
                   if (gradient != nullptr) {
#pragma omp simd
                     for (Index c = 0; c < channels; ++c) {
                       gradients[c] += gradient[pixel + c];
                       products[c] += gradient[pixel + c] * (values[pixel + c] - origin[c]);
                     }
                   }
                 }
               });
}

VQ_VECTORISED void write_image(const ChannelStages& stages, Index image) {
  const Index channels = stages.channels;
  const float* centre = stages.centre + image * channels;
  const float* of_input = stages.of_input + image * channels;
  const float* of_gradient = stages.of_gradient + image * channels;
  const float* offset = stages.offset + image * channels;
  each_run(stages, image,
           [&](float* values, const float* gradient, Index first, Index count)
               __attribute__((always_inline)) {
                 for (Index pixel = 0; pixel < count; pixel += channels) {
#pragma omp simd
                   for (Index c = 0; c < channels; ++c) {
                     values[pixel + c] = of_input[c] * (values[pixel + c] - centre[c]) + offset[c];
                   }
                   if (gradient != nullptr) {
#pragma omp simd
                     for (Index c = 0; c < channels; ++c) {
                       values[pixel + c] += of_gradient[c] * gradient[pixel + c];
                     }
                   }
                 }
                 store(values, count, stages.op.output, first);
               });
}

}  // namespace

Operation plan(const NormaliseChannels& op) {
  return [op, scratch = std::vector<float>(ChannelStages::kArrays * op.input.size /
                                           op.pixels)]() mutable {
    const ChannelStages stages(op, scratch.data());
#pragma omp parallel if (worth_threads(op.input.size))
    {
#pragma omp for
      for (Index image = 0; image < stages.images; ++image) {
        sum_image(stages, image);
        // An image's groups are its own, so it can be finished while it is in the cache.
        for (Index group = 0; group < op.groups; ++group) {
          stages.solve(image * op.groups + group);
        }
        if (op.groups > 0) {
          write_image(stages, image);
        }
      }
      if (op.groups == 0) {
#pragma omp for
        for (Index channel = 0; channel < stages.channels; ++channel) {
          stages.solve(channel);
        }
#pragma omp for
        for (Index image = 0; image < stages.images; ++image) {
          write_image(stages, image);
        }
      }
    }
  };
}

}  // namespace vqmorph::cpu
