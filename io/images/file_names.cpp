#include "io/images/file_names.hpp"

#include <array>
#include <cctype>
#include <utility>

#include "io/images/bands.hpp"
#include "io/images/input_files.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

FileName::FileName(const Path& path) {
  const auto is_tag = [&](const std::string& word) {
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      return false;
    }
    if (const Role found = role_of_word(word); found != Role::kScience) {
      role = role == Role::kScience ? found : role;
      return true;
    }
    if (band.empty() && wavelength_of(word)) {
      band = plain_band(word);
      name.append(std::exchange(letter, {}));
      return true;
    }
    return is_one_of(word, std::array{"sci", "science", "img", "image", "ooi", "band"});
  };
  Texts words = split(stem_of(path), " -_.");
  // From the end, where bands usually are.
  std::ranges::reverse(words);
  for (const std::string& word : words) {
    if (is_tag(word)) {
      continue;
    }
    if (word.size() == 1 && std::isalpha(static_cast<unsigned char>(word[0])) != 0 &&
        band.empty() && letter.empty()) {
      letter = word;
    } else {
      name.append(word) += ' ';
    }
  }
  const Path parent = path.parent_path();
  const Texts last = split(parent.filename().string(), " -_.");
  folder = !last.empty() && last.size() <= 2 &&
                   is_tag(last.back() == "band" ? last.front() : last.back())
               ? parent.parent_path()
               : parent;
}

}  // namespace vqmorph::io
