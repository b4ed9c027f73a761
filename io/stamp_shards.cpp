#include "io/stamp_shards.hpp"

#include <bit>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

struct Load {
  Index galaxies = 0;
  bool counted = false;
};

/// Opening each of a million cutouts would take a good part of the time of reading them, and
/// opening a gzip file unpacks it. Those are guessed from their size, and never divided.
Load load_of(const Path& file, const ReadOptions& options, bool few_files) {
  const auto bytes = static_cast<Index>(std::filesystem::file_size(file));
  Load load{1 + bytes / 65536};
  if (lower(file.extension()) != ".gz" && (few_files || bytes >= Index{16} << 20)) {
    read_stamps(
        {file}, options,
        {.consume = {}, .expect = [&](Index count) { load = {count, true}; }, .rows = {0, 0}});
  }
  return load;
}

}  // namespace

std::vector<StampShard> divide_stamps(const std::vector<Path>& files, const ReadOptions& options) {
  std::vector<Load> loads;
  Index total = 0;
  for (const Path& file : files) {
    loads.push_back(load_of(file, options, files.size() <= 256));
    total += loads.back().galaxies;
  }
  // A power of two, so that it seldom changes when a file is replaced.
  const auto size = static_cast<Index>(
      std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(total / 32, 256, 8192))));

  std::vector<StampShard> shards;
  Index room = 0;
  for (Index file = 0; file < std::ssize(files); ++file) {
    const auto [galaxies, counted] = loads[file];
    if (counted && galaxies > size) {
      for (Index first = 0; first < galaxies; first += size) {
        shards.push_back({{file, file + 1}, {first, first + size}});
      }
      room = 0;
    } else if (room > 0 && galaxies <= room) {
      ++shards.back().files.last;
      room -= galaxies;
    } else {
      shards.push_back({{file, file + 1}, {}});
      room = size - galaxies;
    }
  }
  return shards;
}

}  // namespace vqmorph::io
