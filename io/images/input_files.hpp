// From what the user names to the files that are read.
#pragma once

#include <string>
#include <vector>

#include "base/index.hpp"
#include "io/files.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

/// @NAME is a list of paths whatever its ending, unless there is a file with the @ in its name.
bool is_marked_as_list(const Path& input);

struct Listing {
  std::vector<Path> files;
  std::vector<std::string> notes{};  ///< For the user, of files that were passed over.

  void add(Listing more);
};

/// The files among `inputs`, those in the folders among them by name, and those in the lists among
/// them. A path in a list starts from the list's folder or from `working_folder`. Throws if an
/// input is not there; a listed file may be missing.
Listing list_image_files(const std::vector<Path>& inputs, const Path& working_folder = {});

/// Whether its ending says that it must be unpacked whole.
bool is_packed_name(const Path& path);

/// Whether its ending is that of a PNG or a JPEG.
bool is_picture_name(const Path& path);

/// The file's name without its format's and compression's endings.
std::string stem_of(const Path& path);

/// STEM:0, STEM:1 and so on, for a stack with no ids of its own.
Ids stack_ids(const Path& path, Range rows);

}  // namespace vqmorph::io
