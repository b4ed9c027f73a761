// A column of words or class numbers, such as a user's own types.
#pragma once

#include <map>
#include <unordered_map>

#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Each galaxy's category, if it has one.
struct Categories {
  static constexpr Index kMax = 100;
  static constexpr std::int16_t kNone = -1;

  std::string column;
  Texts names{};                   ///< In order: of number, if they are all numbers.
  std::vector<std::int16_t> of{};  ///< For each galaxy, its place among those.

  [[nodiscard]] Index labelled() const { return std::ssize(of) - std::ranges::count(of, kNone); }
};

/// The label that a cell holds: its text as it was before a spreadsheet's guard, or nothing if it
/// is one of the ways of writing "unknown".
std::string label_in(const std::string& written);

/// The same for spellings of one label: those that differ in Unicode form, in letter case, or by a
/// final full stop. In a Hubble type the case matters, since SB is barred and Sb need not be.
std::string label_key(const std::string& label);

/// Gathers a column's cells. A label with several spellings takes the commonest.
class CategoryCollector {
 public:
  CategoryCollector(std::string column, std::size_t galaxies)
      : found_{std::move(column), {}, std::vector(galaxies, Categories::kNone)} {}

  /// False if the galaxy already has another category.
  bool add(std::size_t galaxy, const std::string& cell);
  /// Whether there have been more than Categories::kMax, and it has given up.
  [[nodiscard]] bool overflowed() const { return std::ssize(found_.names) > Categories::kMax; }
  [[nodiscard]] Categories finish() const;
  /// For the user, of labels that differ only so.
  [[nodiscard]] Texts warnings() const;

 private:
  Categories found_;
  std::unordered_map<std::string, std::int16_t> numbers_;            ///< By their keys.
  std::map<std::string, std::pair<std::int16_t, Index>> spellings_;  ///< A number and a count.
};

}  // namespace vqmorph::io
