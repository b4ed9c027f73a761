#pragma once

#include <string>
#include <unordered_map>

#include "base/picture.hpp"
#include "io/results/codes_file.hpp"
#include "pipeline/encoding/galaxies.hpp"

namespace vqmorph {

/// Some galaxies, read again. Those whose own images are not found are absent.
struct Gallery {
  std::unordered_map<std::string, Picture> thumbnails;
  std::unordered_map<std::string, io::Stamp> stamps;
  Index others = 0;  ///< The images that had a galaxy's id, and were not the one that was encoded.
};

/// A thumbnail of each of the galaxies, and the pixels of those in `stamps` too. An image must have
/// a galaxy's id and its checksum, and it throws if all with an id have another. `all` are the ids
/// of the whole input, which tell the files that need not be opened.
Gallery read_gallery(const ImageSource& reader, const io::CodesFile& galaxies, const io::Ids& all,
                     const io::Ids& stamps, const Observer& observer);

/// The images, with the codes' band and box where they have none of their own. If they are in
/// memory and have no ids, each gets that of the galaxy with its checksum.
ImageSource as_encoded(const ImageSource& images, const io::CodesFile& codes);

/// Where the codes' images are, with whatever the user says has changed. Images that have only
/// moved are read as they were when they were encoded. Throws if neither says.
ImageSource images_of(const io::CodesFile& codes, const io::Sources& changes);

/// The thumbnail of each of these galaxies, as `read_gallery` finds it, or an empty one.
std::vector<Picture> thumbnails_of(const ImageSource& images, const io::CodesFile& galaxies,
                                   const io::Ids& all);

}  // namespace vqmorph
