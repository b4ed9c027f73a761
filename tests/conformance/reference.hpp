// Plain double-precision versions of what the back ends compute, sharing no code with them.
#pragma once

#include <vector>

#include "kernels/conv_shape.hpp"
#include "tests/support/numbers.hpp"

namespace vqmorph::test::reference {

Numbers convolve(const ConvShape& shape, const Numbers& fine, const Numbers& weights);
Numbers convolve_transposed(const ConvShape& shape, const Numbers& coarse, const Numbers& weights);
Numbers weight_gradient(const ConvShape& shape, const Numbers& fine, const Numbers& coarse);

/// An empty operand is skipped.
Numbers epilogue(Numbers values, const Numbers& bias, const Numbers& gate, const Numbers& add,
                 bool relu);

/// `size` is the input's side.
Numbers max_pool(const Numbers& fine, Index size, Index channels);
Numbers upsample(const Numbers& coarse, Index size, Index channels);

/// Each takes rows of this length.
Numbers centre(Numbers values, Index length);
Numbers normalise(Numbers values, Index length);
/// Of each row, whose partner is its neighbour.
Numbers pair_losses(const Numbers& points, Index rows, double temperature);

/// Summed, of the logits' sigmoids.
double cross_entropy(const Numbers& logits, const Numbers& targets);
double dot(const Numbers& a, const Numbers& b);
double mean_squared_difference(const Numbers& a, const Numbers& b);

double squared_distance(const Numbers& latents, Index row, const Numbers& codebook, Index code,
                        Index dim);
std::vector<Code> nearest_codes(const Numbers& latents, const Numbers& codebook, Index dim);
Numbers look_up(const std::vector<Code>& codes, const Numbers& codebook, Index dim);

/// The n x n mismatch counts.
Numbers distances(const CodeMatrix& codes);
/// Which of the best two medoids each galaxy is nearer to.
std::vector<bool> two_medoid_split(const Numbers& distances, Index n);
double silhouette(const Numbers& distances, const std::vector<bool>& side);

}  // namespace vqmorph::test::reference
