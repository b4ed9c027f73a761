// Choosing a few galaxies from many that pass a part at a time.
#pragma once

#include <span>
#include <vector>

#include "io/results/codes_file.hpp"

namespace vqmorph {

/// The `count` rows of lowest key, lowest first; of equals, the first by id. NaN is left out.
std::vector<Index> lowest_rows(std::span<const double> keys, const io::Ids& ids, Index count);

/// Keeps the galaxies of lowest key among all that it is offered, so the order does not matter.
class BestRows {
 public:
  explicit BestRows(Index count) : count_(count) {}

  void offer(const io::CodesFile& part, std::span<const double> keys);
  /// Lowest first, with their keys.
  [[nodiscard]] std::pair<io::CodesFile, io::Reals> take();

 private:
  void trim();

  Index count_;
  io::CodesFile rows_;
  io::Reals keys_;
};

/// A sample that depends on the ids alone. It has none with flag 32, unless it would be tiny.
class TrustedSample {
 public:
  static constexpr Index kUsualSize = 2048;

  explicit TrustedSample(Index count = kUsualSize) : best_(count) {}

  void offer(const io::CodesFile& part);
  [[nodiscard]] io::CodesFile take();

  static io::CodesFile of(const io::CodesFile& galaxies, Index count = kUsualSize);

 private:
  BestRows best_;
};

/// For each galaxy, whether it has flag 32.
std::vector<bool> untrusted_in(const io::CodesFile& galaxies);

}  // namespace vqmorph
