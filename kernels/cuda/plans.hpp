// The CUDA back end's planner of each operation.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"

namespace vqmorph::cuda {

/// For kernels that live outside the back end, as those of the kernel lab do.
Context& context_of(Backend& backend);

Operation plan(Context& context, const Pointwise& op);
Operation plan(Context& context, const Convolve& op);
Operation plan(Context& context, const WeightGradient& op);
Operation plan(Context& context, const BiasGradient& op);
Operation plan(Context& context, const Pool& op);
Operation plan(Context& context, const Upsample& op);
Operation plan(Context& context, const RingPool& op);
Operation plan(Context& context, const Centre& op);
Operation plan(Context& context, const Normalise& op);
Operation plan(Context& context, const Shuffle& op);
Operation plan(Context& context, const Gather& op);
Operation plan(Context& context, const Views& op);
Operation plan(Context& context, const Quantise& op);
Operation plan(Context& context, const StraightThrough& op);
Operation plan(Context& context, const LearnCodebook& op);
Operation plan(Context& context, const PixelLoss& op);
Operation plan(Context& context, const NtXent& op);
Operation plan(Context& context, const Silhouette& op);
Operation plan(Context& context, const SilhouetteGradient& op);
Operation plan(Context& context, const Adam& op);
Operation plan(Context& context, const EndStep& op);
Operation plan(Context& context, const Hamming& op);
Operation plan(Context& context, const ClosePairs& op);
Operation plan(Context& context, const Standardise& op);
Operation plan(Context& context, const Measure& op);

}  // namespace vqmorph::cuda
