// Traits as the columns of a table of galaxies.
#pragma once

#include <span>

#include "base/flags.hpp"
#include "base/traits.hpp"
#include "io/tables/table.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// Whether the network finds no reason for the flag kUntrusted.
bool is_trusted(const Prediction& said);

/// Each of a model's `outputs` and `novelty`, after `type` if it has the traits for that. It adds
/// kUntrusted to the flags of those that earn it.
io::Table trait_columns(std::span<const std::string> outputs,
                        std::span<const Prediction> predictions, std::span<Flags> flags);

/// Of each row. Empty unless the table has the columns that make a type.
std::vector<Traits> traits_in(const io::Table& table);

/// The columns of such a table that say what a galaxy is, or how far to trust that.
io::Table types_and_flags(const io::Table& table);

}  // namespace vqmorph
