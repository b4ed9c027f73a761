#pragma once

#include <string>
#include <unordered_map>

#include "base/picture.hpp"
#include "pipeline/galaxies.hpp"

namespace vqmorph {

/// Some galaxies, read again from their files. Those that are not found are absent.
struct Gallery {
  std::unordered_map<std::string, Picture> thumbnails;
  std::unordered_map<std::string, io::Stamp> stamps;
  std::unordered_map<std::string, std::int64_t> crcs;  ///< As `image_crc` gives.
};

/// `all` are the ids of the whole input, which tell the files that need not be opened.
Gallery read_gallery(const ImageSource& reader, const io::Ids& all, const io::Ids& thumbnails,
                     const io::Ids& stamps, const Observer& observer);

}  // namespace vqmorph
