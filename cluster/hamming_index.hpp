#pragma once

#include <cstdint>
#include <vector>

#include "kernels/code_words.hpp"

namespace vqmorph {

/// Exact search among codes by Hamming distance, on the CPU's popcount kernel.
class HammingIndex {
 public:
  struct Match {
    std::int32_t mismatches;
    Index row;

    auto operator<=>(const Match&) const = default;
  };

  /// A query may hold any code that has no more bits than these and `largest` do.
  explicit HammingIndex(const CodeMatrix& codes, Code largest = 1);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] bool takes(const CodeMatrix& queries) const;

  /// For each query, its `count` nearest rows, nearest first. Of equals the first rows are kept,
  /// or `with_ties` all that are as near as the last.
  [[nodiscard]] std::vector<std::vector<Match>> nearest(const CodeMatrix& queries, Index count,
                                                        bool with_ties = false) const;

 private:
  CodeWords words_;
  Index positions_;
  Index rows_;
  /// The BitPlanes of each strip of rows in turn, so that a strip is one run of memory.
  std::vector<std::uint64_t> strips_;
};

/// Sorts the matches, and keeps those that `nearest` would.
void keep_nearest(std::vector<HammingIndex::Match>& matches, Index count, bool with_ties);

}  // namespace vqmorph
