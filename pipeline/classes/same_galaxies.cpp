#include "pipeline/classes/same_galaxies.hpp"

#include <cmath>

#include "io/results/label_file.hpp"

namespace vqmorph {
namespace {

/// A column that clusters.fits and the codes both have.
struct Witness {
  io::Ids ids;
  io::Reals then{};
  const io::Reals* now = nullptr;  ///< Null if there is none.

  /// Another processor or release may round differently.
  [[nodiscard]] bool agrees(Index old_row, Index row) const {
    const double before = then[old_row];
    const double after = (*now)[row];
    return std::abs(after - before) <= 1e-3 * std::abs(before) ||
           (std::isnan(before) && std::isnan(after));
  }
};

Witness witness_in(const io::Path& folder, const Codes& codes, Range rows) {
  if (!std::filesystem::exists(folder / "clusters.fits")) {
    return {};
  }
  const io::FitsFile file = io::FitsFile::open(folder / "clusters.fits");
  if (file.move_to(1) != BINARY_TBL) {
    return {};
  }
  const io::TableReader table(file);
  Witness found{table.ids(rows).value_or(io::Ids())};
  for (const char* name : {"flux", "novelty"}) {
    const auto* now = io::find_cells<io::Reals>(codes.measurements, name);
    const io::Table old = table.has_numbers(name) && found.now == nullptr
                              ? io::Table{table.column(name, rows)}
                              : io::Table();
    if (const auto* then = io::find_cells<io::Reals>(old, name);
        then != nullptr && now != nullptr) {
      found.then = *then;
      found.now = now;
    }
  }
  return found;
}

}  // namespace

bool are_of_other_images(const io::Path& folder, const Codes& codes) {
  constexpr Index kEnough = 10'000;
  const Witness old = witness_in(folder, codes, {0, std::min(kEnough, std::ssize(codes.ids))});
  for (Index row = 0; old.now != nullptr && row < std::ssize(old.ids); ++row) {
    if (old.ids[row] == codes.ids[row] && !old.agrees(row, row)) {
      return true;
    }
  }
  return false;
}

void keep_labels_with_their_images(const io::Path& labels, const Codes& codes,
                                   const Observer& observer) {
  if (!std::filesystem::exists(labels)) {
    return;
  }
  // The file may be the user's own, and no explorer's.
  failure_of([&] {
    const Witness old = witness_in(labels.parent_path(), codes, {});
    const io::IdMatcher matcher(codes.ids);
    io::Integers crcs(old.ids.size(), io::kUnknownImage);
    for (Index i = 0; old.now != nullptr && i < std::ssize(crcs); ++i) {
      const auto row = matcher.find_exactly(old.ids[i]);
      crcs[i] = row && !codes.image_crcs.empty() && old.agrees(i, *row) ? codes.image_crcs[*row]
                                                                        : io::kUnknownImage;
    }
    if (old.ids.empty()) {
      return;
    }
    io::LabelFile then(labels, old.ids, crcs);
    io::LabelFile now(labels, codes.ids, codes.image_crcs);
    for (const std::string& question : then.questions()) {
      then.turn_to(question);
      then.read();
      now.turn_to(question);
      observer.warn_of(now.inspect().warnings(labels));
    }
  });
}

}  // namespace vqmorph
