#include "io/images/file_names.hpp"

#include <cctype>
#include <regex>
#include <utility>

#include "io/images/bands.hpp"
#include "io/images/input_files.hpp"
#include "io/images/surveys.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// The surveys whose names look like this file's. It takes from `stem` what they say is noise.
std::vector<const Survey*> makers_of(const Path& path, std::string& stem) {
  std::vector<const Survey*> makers;
  for (const std::string whole = path.filename(); const Survey& survey : surveys()) {
    if ((!survey.words.empty() || !survey.noise.empty()) && survey.names_file(whole)) {
      makers.push_back(&survey);
      if (!survey.noise.empty()) {
        stem = std::regex_replace(stem, std::regex(std::string(survey.noise)), "");
      }
    }
  }
  return makers;
}

/// NGC1300r becomes NGC1300_r.
std::string with_band_apart(const std::string& stem, const std::string& band) {
  if (!wavelength_of(band) || !lower(stem).ends_with(band)) {
    return stem;
  }
  const std::size_t start = stem.size() - band.size();
  const bool joined = start > 0 && std::isdigit(static_cast<unsigned char>(stem[start - 1])) != 0;
  return joined ? fmt::format("{}_{}", stem.substr(0, start), band) : stem;
}

}  // namespace

FileName::FileName(const Path& path, const std::string& known_band) {
  std::string stem = stem_of(path);
  const std::vector<const Survey*> makers = makers_of(path, stem);
  const auto is_tag = [&](const std::string& word) {
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      return false;
    }
    for (const Survey* survey : makers) {
      if (const auto found = survey->words.find(lower(word)); found != survey->words.end()) {
        role = role == Role::kScience ? found->second : role;
        return true;
      }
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
    return is_science_word(word) || lower(word) == "band";
  };
  Texts words = split(with_band_apart(stem, plain_band(known_band)), " -_.");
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

std::string band_at_end(const Path& path) {
  const Texts words = split(stem_of(path), " -_.");
  return words.size() > 1 && wavelength_of(words.back()) ? plain_band(words.back()) : "";
}

}  // namespace vqmorph::io
