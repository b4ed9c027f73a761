#include "io/images/stamp_shards.hpp"

#include <bit>

#include "io/images/input_files.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph::io {
namespace {

struct Load {
  Index galaxies = 0;
  bool counted = false;
};

/// Opening each of a million cutouts would take a good part of the time of reading them, and
/// opening a gzip file unpacks it. Those are guessed from their size, and never divided.
Load load_of(const Path& file, const ReadOptions& options, bool few_files) {
  std::error_code absent;
  const auto size = static_cast<Index>(std::filesystem::file_size(file, absent));
  const Index bytes = absent ? 0 : size;
  Load load{1 + bytes / 65536};
  if (!is_packed_name(file) && (few_files || bytes >= Index{16} << 20)) {
    read_file_stamps(
        {file}, options,
        {.consume = {}, .expect = [&](Index count) { load = {count, true}; }, .rows = {0, 0}});
  }
  return load;
}

/// A power of two, so that it seldom changes when a file is replaced.
Index shard_size(Index galaxies) {
  return static_cast<Index>(
      std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(galaxies / 32, 256, 8192))));
}

}  // namespace

std::vector<StampShard> divide_rows(Index rows) {
  std::vector<StampShard> shards;
  for (Index first = 0; first < rows; first += shard_size(rows)) {
    shards.push_back({{0, 0}, {first, first + shard_size(rows)}});
  }
  return shards;
}

std::vector<StampShard> divide_files(const std::vector<Path>& files, const ReadOptions& options) {
  std::vector<Load> loads;
  Index total = 0;
  for (const Path& file : files) {
    loads.push_back(load_of(file, options, files.size() <= 256));
    total += loads.back().galaxies;
  }
  const Index size = shard_size(total);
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
