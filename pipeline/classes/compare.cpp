#include "pipeline/classes/compare.hpp"

#include <unordered_map>

namespace vqmorph {

Codes shared_galaxies(const Codes& other, const Codes& own) {
  std::unordered_map<std::string_view, Index> row_of;
  for (const std::string& id : other.ids) {
    row_of.emplace(id, row_of.size());
  }
  Members rows;
  for (const std::string& id : own.ids) {
    const auto found = row_of.find(id);
    if (found == row_of.end()) {
      fail("{}: has no galaxy {}, and `compare` needs codes of the same galaxies",
           other.path.string(), id);
    }
    rows.push_back(found->second);
  }
  Codes shared;
  shared.ids = own.ids;
  shared.codes = other.codes.select(rows);
  shared.rotated = other.rotated.rows() > 0 ? other.rotated.select(rows) : CodeMatrix();
  shared.measurements = io::select_rows(other.measurements, rows);
  shared.path = other.path;
  return shared;
}

Stability::Trial compare_with(const Classes::Fit& fit, const Codes& other,
                              const Observer& observer) {
  ClassOptions options = fit.options;
  options.clusters = options.resolved().method->threshold ? 0 : fit.partition.count;
  Observer quiet = observer;
  quiet.on_note = Observer().on_note;
  const Classes again = Classes::fit(other, options, quiet);
  const Partition& theirs = again.fitted().partition;
  return compare_classes(fit.partition.cluster, fit.partition.tree, theirs.cluster, theirs.tree);
}

}  // namespace vqmorph
