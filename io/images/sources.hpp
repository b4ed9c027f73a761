#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <variant>
#include <vector>

#include "base/index.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

inline constexpr Index kMinBox = 8;
inline constexpr Index kMaxBox = 4096;

/// Which pixels of a file are a galaxy's. Empty or 0 means unset.
struct ReadOptions {
  std::string hdu{};
  std::string band{};  ///< Or several, between commas.
  std::string dataset{};
  bool stack = false;
  /// Takes the place of r, or of green, where a file names its bands and `band` is unset.
  std::string usual_band{};
  Index box = 0;
  bool stretched = false;  ///< The pixels are not linear in flux, though their type allows it.

  double seeing = 0;  ///< Pixels.
  double zero_point = 0;
  double pixel_scale = 0;  ///< Arcseconds.
  bool detect = false;

  std::string id_column{};  ///< From here on, of the catalogue.
  std::string ra_column{};
  std::string dec_column{};
  std::string radius_column{};
  std::string radius_unit{};
  double box_radii = 0;
  std::string seeing_column{};
  std::string keep{};  ///< Columns, between commas.

  bool operator==(const ReadOptions&) const = default;
};

/// One of those, as the commands, Python and our files know it.
struct ReadOption {
  std::string name;
  std::variant<std::string ReadOptions::*, bool ReadOptions::*, Index ReadOptions::*,
               double ReadOptions::*>
      field;
  std::string help{};   ///< Empty if it is not the user's to give.
  std::string needs{};  ///< The option without which it does nothing. That may be "catalogue".
  double low = 0;       ///< These two of a number that is set.
  double high = 0;
  std::vector<std::string> choices{};
};

const std::vector<ReadOption>& read_option_table();

/// Throws an InvalidOption unless each that is set is in its range.
void require_in_range(const ReadOptions& options);
/// The same unless each that is set has what it needs.
void require_needs(const ReadOptions& options, bool has_catalogue);

/// Where the images are, and how to read them.
struct Sources {
  std::vector<Path> inputs;
  ReadOptions options{};
  Path catalogue{};
  Path model{};           ///< That encoded them, unless it is beside the codes.
  Path working_folder{};  ///< Of the command that first read them, if that was another.
  Path psf{};             ///< It is not recorded, since no later command needs it.
};

/// The options that are set.
nlohmann::json as_json(const ReadOptions& options);
ReadOptions read_options_from(const nlohmann::json& record);

/// The relative path. It is empty if the two share only the root, since it would then spell out the
/// whole path.
Path way_from(const Path& folder, const Path& path);

/// As JSON, for a codes file that will be in the folder `home`. People publish those, so it has
/// only relative paths. The full ones go in a file beside it, for when the run moves alone.
std::string record_sources(const Sources& sources, const Path& home, bool in_full = false);
Path paths_file_of(const Path& codes);
/// Throws, naming `file`, if the record is damaged.
Sources recall_sources(const std::string& record, const Path& file);

}  // namespace vqmorph::io
