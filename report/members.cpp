#include "report/members.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace vqmorph {
namespace {

Members least(Members rows, Index count, auto key) {
  count = std::min(count, std::ssize(rows));
  std::ranges::partial_sort(rows, rows.begin() + count, {}, key);
  return {rows.begin(), rows.begin() + count};
}

}  // namespace

std::vector<Members> members_of(const Partition& classes) {
  std::vector<Members> members(classes.count);
  for (Index row = 0; const Index cluster : classes.cluster) {
    members[cluster - 1].push_back(row++);
  }
  return members;
}

std::vector<Exemplars> choose_exemplars(const std::vector<std::string>& ids,
                                        const CodeMatrix& codes, const Partition& classes,
                                        const Centres* centres, Index random, std::uint64_t seed,
                                        std::span<const Traits> traits) {
  std::vector<std::uint64_t> hashes;
  std::vector<float> agreement;  // With the members of its own class.
  for (Index row = 0; row < codes.rows(); ++row) {
    hashes.push_back(hash_combine(seed, ids[row]));
    agreement.push_back(
        centres != nullptr ? centres->agreement(codes.row(row), classes.cluster[row]) : 0);
  }
  std::vector<Exemplars> all;
  for (const Members& members : members_of(classes)) {
    Exemplars& chosen = all.emplace_back();
    chosen.random = least(members, random, [&](Index row) {
      return std::pair(!traits.empty() && !traits[row].trusted, hashes[row]);
    });
    if (centres != nullptr) {
      chosen.medoid =
          least(members, 1, [&](Index row) { return std::pair(-agreement[row], hashes[row]); })[0];
      chosen.outliers = least(members, std::min(Exemplars::kOutliers, std::ssize(members) - 1),
                              [&](Index row) { return std::pair(agreement[row], ~hashes[row]); });
    }
  }
  return all;
}

}  // namespace vqmorph
