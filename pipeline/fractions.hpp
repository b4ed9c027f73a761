// The shares of a sample that have each feature. docs/fractions.md describes them.
#pragma once

#include <optional>

#include "pipeline/codes.hpp"

namespace vqmorph {

struct FractionOptions {
  std::string by{};         ///< A column to bin by.
  io::Path catalogue{};     ///< That has it. By default it is the codes' file.
  io::Reals bins{};         ///< Their edges, or one number of bins with equally many galaxies.
  io::Path labels{};        ///< A table with a column for any of the features.
  std::string id_column{};  ///< Of those two tables.
  bool discs = false;       ///< Only among the late types that are not edge on.
};

/// A row for each feature and bin.
io::Table fractions_of(const Codes& codes, const FractionOptions& options = {},
                       const Observer& observer = {});

/// The same, which is also written, with a plot of it in a .svg beside it.
io::Table write_fractions(const Codes& codes, const FractionOptions& options,
                          const io::Destination& to, const Observer& observer = {});

}  // namespace vqmorph
