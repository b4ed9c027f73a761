#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "base/index.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

/// Decoded tiles of frames, which neighbouring cutouts share. The oldest make room for the newest.
class TileCache {
 public:
  using Tile = std::variant<std::vector<float>, std::vector<double>>;

  struct Key {
    Index file;  ///< From `number_of`.
    int hdu;
    Index plane;
    std::size_t type;  ///< Its index in Tile.
    Index tile;

    auto operator<=>(const Key&) const = default;
  };

  /// The most bytes that it holds.
  static Index capacity();

  /// A file that has changed gets a new number.
  Index number_of(const Path& file);
  std::shared_ptr<const Tile> get(const Key& key, const std::function<Tile()>& decode);
  /// Drops the tiles of a file that is not wanted again.
  void forget(Index file);

 private:
  void drop(std::map<Key, std::shared_ptr<const Tile>>::iterator tile);

  std::mutex mutex_;
  std::map<std::pair<Path, std::filesystem::file_time_type>, Index> numbers_;
  std::map<Key, std::shared_ptr<const Tile>> tiles_;
  std::deque<Key> by_age_;
  Index bytes_ = 0;
};

}  // namespace vqmorph::io
