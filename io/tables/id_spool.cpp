#include "io/tables/id_spool.hpp"

#include <array>
#include <fstream>
#include <vector>

#include "base/error.hpp"
#include "base/random.hpp"

namespace vqmorph::io {
namespace {

constexpr std::size_t kParts = 32;

/// No id holds a zero byte, so that ends each.
Ids read_some(std::istream& file, Index most) {
  Ids ids;
  for (std::string id; std::ssize(ids) < most && std::getline(file, id, '\0');) {
    ids.push_back(id);
  }
  return ids;
}

/// Adds the parts of a large file to `pending`.
std::optional<std::string> search(const Path& path, Index most, std::vector<Path>& pending) {
  std::ifstream file(path, std::ios::binary);
  const std::uint64_t seed = hash_combine(0, path.filename().string());
  const auto part = [&](std::size_t number) { return fmt::format("{}.{}", path.string(), number); };
  for (bool first = true; file; first = false) {
    const Ids ids = read_some(file, most);
    // Without this test, a file of one id many times over would never get smaller.
    if (auto duplicate = find_duplicate(ids); duplicate || (first && std::ssize(ids) < most)) {
      return duplicate;
    }
    std::array<std::string, kParts> parts;
    for (const std::string& id : ids) {
      parts.at(hash_combine(seed, id) % kParts).append(id).push_back('\0');
    }
    for (std::size_t number = 0; number < kParts; ++number) {
      if (first) {
        pending.emplace_back(part(number));
      }
      append_to_file(part(number), parts.at(number));
    }
  }
  if (!file.eof()) {
    fail("{}: {}", path.string(), system_reason());
  }
  return std::nullopt;
}

}  // namespace

void IdSpool::add(const Ids& ids) const {
  std::string bytes;
  for (const std::string& id : ids) {
    bytes.append(id).push_back('\0');
  }
  append_to_file(stem_, bytes);
}

std::optional<std::string> IdSpool::find_duplicate() const {
  std::optional<std::string> duplicate;
  for (std::vector pending{stem_}; !pending.empty();) {
    const Path path = pending.back();
    pending.pop_back();
    if (!duplicate) {
      duplicate = search(path, most_, pending);
    }
    std::filesystem::remove(path);
  }
  return duplicate;
}

}  // namespace vqmorph::io
