// The CPU back end's planner of each operation.
#pragma once

#include "kernels/backend.hpp"

namespace vqmorph::cpu {

Operation plan(const Pointwise& op);
Operation plan(const Convolve& op);
Operation plan(const WeightGradient& op);
Operation plan(const BiasGradient& op);
Operation plan(const Pool& op);
Operation plan(const Upsample& op);
Operation plan(const RingPool& op);
Operation plan(const Centre& op);
Operation plan(const Normalise& op);
Operation plan(const Shuffle& op);
Operation plan(const Gather& op);
Operation plan(const Views& op);
Operation plan(const Quantise& op);
Operation plan(const StraightThrough& op);
Operation plan(const LearnCodebook& op);
Operation plan(const PixelLoss& op);
Operation plan(const NtXent& op);
Operation plan(const Silhouette& op);
Operation plan(const SilhouetteGradient& op);
Operation plan(const Adam& op);
Operation plan(const EndStep& op);
Operation plan(const Hamming& op);
Operation plan(const ClosePairs& op);
Operation plan(const Standardise& op);
Operation plan(const Measure& op);

}  // namespace vqmorph::cpu
