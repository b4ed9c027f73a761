// Stacks of stamps in HDF5.
#pragma once

#include "io/results/outputs.hpp"
#include "pipeline/encoding/galaxies.hpp"
#include "pipeline/simulate.hpp"

namespace vqmorph {

/// Writes what the recipe's network would see, and beside it the table of galaxies that were
/// skipped. The file can stand in for the images.
void write_prepared(const ImageSource& images, Recipe recipe, const io::Destination& to,
                    const Observer& observer = {});

/// Writes simulated galaxies, and beside them their types as CSV.
Simulation write_simulated(Index count, std::uint64_t seed, const io::Destination& to,
                           const Observer& observer = {});

}  // namespace vqmorph
