#include "pipeline/encoding/trait_columns.hpp"

#include <cmath>

#include "cluster/names.hpp"

namespace vqmorph {
namespace {

/// About one simulated galaxy in 200 is past it.
constexpr float kMaxNovelty = 2.6F;

}  // namespace

bool is_trusted(const Prediction& said) {
  // fmax makes 0 of an output that the model lacks.
  return std::fmax(said.traits[Trait::kArtefact], 0) + std::fmax(said.traits[Trait::kUnclear], 0) <
             0.5 &&
         said.novelty < kMaxNovelty;
}

io::Table trait_columns(std::span<const std::string> outputs,
                        std::span<const Prediction> predictions, std::span<Flags> flags) {
  io::Texts types;
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    Traits traits = predictions[i].traits;
    traits.trusted = is_trusted(predictions[i]) && (flags[i] & kUntrusted) == 0;
    flags[i] |= traits.trusted ? 0 : kUntrusted;
    types.emplace_back(type_of(traits));
  }
  io::Table table;
  if (std::ranges::all_of(std::span(kTraitColumns).first(kTypeTraitCount),
                          [&](const TraitColumn& column) {
                            return std::ranges::count(outputs, column.name) > 0;
                          })) {
    table.push_back({"type", std::move(types)});
  }
  for (std::size_t i = 0; i < kTraitColumns.size(); ++i) {
    if (const TraitColumn& column = kTraitColumns.at(i);
        column.shown && std::ranges::count(outputs, column.name) > 0) {
      table.push_back(io::column_of<io::Reals>(
          std::string(column.name), predictions, [&](const Prediction& said) {
            return std::lerp(column.low, column.high, double{said.traits.values.at(i)});
          }));
    }
  }
  table.push_back(io::column_of<io::Reals>("novelty", predictions, &Prediction::novelty));
  return table;
}

std::vector<Traits> traits_in(const io::Table& table) {
  std::vector<Traits> all;
  for (std::size_t i = 0; i < kTraitColumns.size(); ++i) {
    const TraitColumn& column = kTraitColumns.at(i);
    if (!column.shown) {
      continue;
    }
    const auto* values = io::find_cells<io::Reals>(table, column.name);
    if (values == nullptr && i < kTypeTraitCount) {
      return {};
    }
    if (values == nullptr) {
      std::ranges::for_each(all, [&](Traits& traits) { traits.values.at(i) = NAN; });
      continue;
    }
    all.resize(values->size());
    for (std::size_t row = 0; row < all.size(); ++row) {
      const double share = ((*values)[row] - column.low) / (column.high - column.low);
      const bool valid = share >= 0 && share <= 1;
      all[row].values.at(i) = valid ? static_cast<float>(share) : 0;
      all[row].trusted = all[row].trusted && valid;
    }
  }
  if (const auto* flags = io::find_cells<io::Integers>(table, "flags")) {
    for (std::size_t row = 0; row < all.size(); ++row) {
      all[row].trusted = all[row].trusted && ((*flags)[row] & kUntrusted) == 0;
    }
  }
  return all;
}

io::Table types_and_flags(const io::Table& table) {
  io::Table chosen;
  std::ranges::copy_if(table, std::back_inserter(chosen), [](const io::Column& column) {
    return column.name == "flags" || is_taught_column(column.name);
  });
  return chosen;
}

}  // namespace vqmorph
