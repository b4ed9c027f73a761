#pragma once

#include <string>
#include <unordered_map>

#include "base/picture.hpp"
#include "io/results/codes_file.hpp"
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

/// Where the codes' images are, with whatever the user says has changed. Images that have only
/// moved are read as they were when they were encoded. Throws if neither says.
ImageSource images_of(const io::CodesFile& codes, const io::Sources& changes);

/// The thumbnail of each of these galaxies. It is empty if the image is not found or, with
/// `as_encoded`, has changed since.
std::vector<Picture> thumbnails_of(const ImageSource& images, const io::CodesFile& galaxies,
                                   const io::Ids& all, bool as_encoded);

}  // namespace vqmorph
