// Telling the user of the galaxies that could not be used.
#pragma once

#include <span>

#include "base/observer.hpp"
#include "io/results/skipped.hpp"

namespace vqmorph {

inline constexpr Index kMaxNamed = 10;

/// Names the first few, a line each.
void name_skipped(const Observer& observer, std::span<const io::Skipped> skipped);

/// Says how many there were and where they are listed, if there were any.
void count_skipped(const Observer& observer, Index count, const io::Path& table);

/// For when nothing is left. `first` has at least the first of the `count`.
[[noreturn]] void refuse_all_skipped(std::span<const io::Skipped> first, Index count);

}  // namespace vqmorph
