#pragma once

#include <span>
#include <string>

#include "base/picture.hpp"

namespace vqmorph {

struct Strip {
  struct Tile {
    Picture picture;  ///< It may be empty.
    std::string id;
    std::string remark;
  };

  std::string title;
  std::vector<Tile> tiles{};
};

/// A page of pictures with their captions, in one file and with no script.
std::string gallery_page(std::span<const Strip> strips);

/// As a PNG, for a page to hold.
std::string data_url(const Picture& picture);

}  // namespace vqmorph
