#pragma once

#include <algorithm>
#include <boost/archive/iterators/xml_escape.hpp>
#include <string>

namespace vqmorph {

/// Text that stays text in HTML and SVG.
inline std::string escaped(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  using Escape = boost::archive::iterators::xml_escape<const char*>;
  return {Escape(text.data()), Escape(text.data() + text.size())};
}

}  // namespace vqmorph
