// How far the classes change when the same galaxies are encoded by another run.
#pragma once

#include "cluster/stability.hpp"
#include "pipeline/classes.hpp"

namespace vqmorph {

/// The rows of `other` for the galaxies of `own`, in their order. Throws if it lacks any.
Codes shared_galaxies(const Codes& other, const Codes& own);

/// Clusters those rows as the fit's own were, into as many classes if the method allows.
Stability::Trial compare_with(const Classes::Fit& fit, const Codes& other,
                              const Observer& observer);

}  // namespace vqmorph
