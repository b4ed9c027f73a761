// The layers of a taught model that are solved for, and not found by descent.
#pragma once

#include <span>

#include "vq/outline.hpp"

namespace vqmorph {

/// Throws an InvalidOption unless the layers that are solved for have the shapes that that needs.
void require_solvable(const NetworkConfig& network, const Outline& outline);

/// Sets the novelty layer to the ZCA whitening of these rows of backbone features. The root mean
/// square of its output is then a Mahalanobis distance, scaled so that their median is 1.
void fit_whitening(Weights& weights, std::span<const float> features);

/// The weights from which training on these stamps starts. Those that were `taught` are kept. The
/// encoder's projection, if it has one, partly whitens the features, and then turns them by a
/// rotation that is the same for every seed. The colours, if any, are standardised over the stamps
/// and join them.
Weights starting_weights(const NetworkConfig& network, std::uint64_t seed, const Weights& taught,
                         std::span<const float> stamps);

}  // namespace vqmorph
