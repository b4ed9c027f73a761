// Each survey's conventions, as data. To add a survey, add a row to the table in surveys.cpp, and a
// case to tests/unit/surveys_test.cpp. A pattern is the shell's, and matches in any letter case.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "io/files.hpp"
#include "io/images/role.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

class FitsHeader;

struct Survey {
  using Bits = std::uint64_t;

  /// How to read some of its masks. The first that applies is used.
  struct Mask {
    Bits bad = 0;
    std::string_view band{};  ///< Of the science image; any, if it is empty.
    /// Bad too. If there are any, it applies only to a mask whose header gives a bit such a name.
    Texts bad_planes{};
    bool certain = true;  ///< Otherwise a bit that covers the galaxy is taken to mark a source.
  };

  std::string_view name;
  std::string_view source;  ///< The survey's own documents or code, which say all this.

  /// An HDU is the survey's if its file's name matches one of these patterns,
  Texts files{};
  /// or if its header has all these cards, whose values are patterns,
  std::vector<std::pair<std::string, std::string>> cards{};
  /// or if it has this role.
  std::optional<Role> role{};

  std::vector<Mask> masks{};
  std::string_view band{};  ///< Of its images that name none.

  /// In the names of its files: the words that tell one image's files apart, in lower case,
  std::map<std::string, Role> words{};
  /// and a regular expression for any part that differs among them and tells nothing.
  std::string_view noise{};

  /// These apply to any file. Patterns of the names of HDUs that are neither images nor masks,
  Texts unused_hdus{};
  /// and the filters whose unit is not the usual one, with the nanometres in a unit of their names.
  Texts filters{};
  double nanometres = 0;

  [[nodiscard]] bool names_file(const std::string& file_name) const;
  [[nodiscard]] bool has_hdu(const Path& file, const FitsHeader& header, Role its_role) const;
};

/// The more particular come first.
std::span<const Survey> surveys();

bool matches_pattern(const std::string& text, const std::string& pattern);

}  // namespace vqmorph::io
