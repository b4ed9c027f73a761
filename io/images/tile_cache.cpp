#include "io/images/tile_cache.hpp"

#include <span>

#include "base/memory.hpp"

namespace vqmorph::io {
namespace {

Index bytes_of(const TileCache::Tile& tile) {
  constexpr Index kBookkeeping = 200;
  return kBookkeeping +
         std::visit([](const auto& all) { return static_cast<Index>(std::span(all).size_bytes()); },
                    tile);
}

}  // namespace

Index TileCache::capacity() { return static_cast<Index>(std::min(memory_limit() / 16, 0x1p28)); }

Index TileCache::number_of(const Path& file) {
  const std::scoped_lock lock(mutex_);
  std::error_code unreadable;
  return numbers_
      .try_emplace({file, std::filesystem::last_write_time(file, unreadable)}, std::ssize(numbers_))
      .first->second;
}

std::shared_ptr<const TileCache::Tile> TileCache::get(const Key& key,
                                                      const std::function<Tile()>& decode) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = tiles_.find(key); found != tiles_.end()) {
    return found->second;
  }
  auto tile = std::make_shared<const Tile>(decode());
  bytes_ += bytes_of(*tile);
  for (; bytes_ > capacity() && !by_age_.empty(); by_age_.pop_front()) {
    drop(tiles_.find(by_age_.front()));
  }
  by_age_.push_back(key);
  return tiles_[key] = std::move(tile);
}

void TileCache::forget(Index file) {
  const std::scoped_lock lock(mutex_);
  const auto first = [&] { return tiles_.lower_bound({file, 0, 0, 0, 0}); };
  const std::size_t before = tiles_.size();
  for (auto tile = first(); tile != tiles_.end() && tile->first.file == file; tile = first()) {
    drop(tile);
  }
  if (tiles_.size() < before) {
    std::erase_if(by_age_, [&](const Key& key) { return key.file == file; });
  }
}

void TileCache::drop(std::map<Key, std::shared_ptr<const Tile>>::iterator tile) {
  bytes_ -= bytes_of(*tile->second);
  tiles_.erase(tile);
}

}  // namespace vqmorph::io
