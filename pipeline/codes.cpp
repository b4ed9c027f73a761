#include "pipeline/codes.hpp"

#include <fmt/ranges.h>

#include "base/traits.hpp"

namespace vqmorph {

void Codes::require_whole() const {
  const Index rows = std::ssize(ids);
  const Index size = rows * codes.positions;
  const bool rotated_fit = rotated.values.empty() || (rotated.positions == codes.positions &&
                                                      std::ssize(rotated.values) == size);
  const auto misfits = [&](const io::Column& column) { return column.size() != rows; };
  if (size <= 0 || std::ssize(codes.values) != size || !rotated_fit ||
      std::ranges::any_of(measurements, misfits) || std::ranges::any_of(positions, misfits) ||
      (!rotated_late.empty() && std::ssize(rotated_late) != rows) ||
      (!image_crcs.empty() && std::ssize(image_crcs) != rows)) {
    fail("{}: needs one or more galaxies, and for each of them one row in every column", name());
  }
  io::Texts lost;
  std::size_t present = 0;
  const std::string& made_with = provenance.options;
  const bool listed = made_with.find("\"outputs\"") != std::string::npos;
  for (const TraitColumn& column : kTraitColumns) {
    const bool made = listed
                          ? made_with.find(fmt::format("\"{}\"", column.name)) != std::string::npos
                          : &column - kTraitColumns.data() < kTypeTraitCount;
    if (io::find_cells<io::Reals>(measurements, column.name) != nullptr) {
      ++present;
    } else if (column.shown && made) {
      lost.emplace_back(column.name);
    }
  }
  // With most of them lost, those that remain may be the user's own.
  const bool typed = present > lost.size();
  if (io::find_cells<io::Integers>(measurements, "flags") == nullptr) {
    lost.emplace_back("flags");
  }
  if (typed && !lost.empty()) {
    fail("{}: has lost the column {}, which would change the results; keep all that encoding wrote",
         name(), fmt::join(lost, ", "));
  }
}

void Codes::require_unique_ids() const {
  // Loading has checked a file's.
  if (const auto twice = path.empty() ? io::find_duplicate(ids) : std::nullopt) {
    fail("the table: the id {} occurs twice", *twice);
  }
}

}  // namespace vqmorph
