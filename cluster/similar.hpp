#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/code_matrix.hpp"

namespace vqmorph {

/// The galaxies nearest to one code among those that it is shown; of equals, the first by id.
class Similar {
 public:
  using Match = std::pair<Index, std::string>;  ///< The mismatches, and the id.

  Similar(std::span<const Code> code, Index count)
      : code_(code.begin(), code.end()), count_(count) {}

  void offer(const std::string& id, std::span<const Code> code) {
    const Index mismatches = std::inner_product(code.begin(), code.end(), code_.begin(), Index{0},
                                                std::plus(), std::not_equal_to());
    if (std::ssize(matches_) < count_ || mismatches <= matches_.rbegin()->first) {
      matches_.emplace(mismatches, id);
      if (std::ssize(matches_) > count_) {
        matches_.erase(std::prev(matches_.end()));
      }
    }
  }

  [[nodiscard]] const std::multiset<Match>& matches() const { return matches_; }

 private:
  std::vector<Code> code_;
  Index count_;
  std::multiset<Match> matches_;
};

}  // namespace vqmorph
