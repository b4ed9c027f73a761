#include "tools/montages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/png.hpp"

namespace vqmorph {

Montages::Montages(const io::StampReader& reader, const io::Ids& ids, const Classes& classes,
                   std::uint64_t seed)
    : tiles_(std::min(classes.count, kMostClusters)) {
  std::vector<std::vector<std::pair<std::uint64_t, Index>>> chosen(tiles_.size());
  for (Index i = 0; i < std::ssize(ids); ++i) {
    if (classes.cluster[i] <= kMostClusters) {
      chosen[classes.cluster[i] - 1].emplace_back(mix(seed, ids[i]), i);
    }
  }
  std::unordered_map<std::string, Index> place;
  for (auto& members : chosen) {
    std::ranges::sort(members);
    members.resize(std::min(std::ssize(members), kMontageTiles));
    for (const auto& [key, row] : members) {
      place[ids[row]] = -1;
    }
  }
  stream_galaxies(reader, Preprocessing(),
                  {[&](const Galaxies& chunk) {
                     shown_.ids.insert(shown_.ids.end(), chunk.ids.begin(), chunk.ids.end());
                     shown_.stamps.insert(shown_.stamps.end(), chunk.stamps.begin(),
                                          chunk.stamps.end());
                   },
                   [&](const std::string& id) { return place.contains(id); }});
  if (shown_.size() == 0) {
    fail("{}: holds none of the galaxies needed", reader.sources().inputs.front().string());
  }
  if (const auto duplicate = io::find_duplicate(shown_.ids)) {
    reader.refuse_duplicate(*duplicate);
  }
  for (Index i = 0; i < shown_.size(); ++i) {
    place[shown_.ids[i]] = i;
  }
  missing_ = std::ssize(place) - shown_.size();
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    for (const auto& [key, row] : chosen[c]) {
      if (const Index i = place[ids[row]]; i >= 0) {
        tiles_[c].push_back(shown_.stamp(i));
      }
    }
  }
}

void Montages::write(const io::Path& folder) const {
  std::filesystem::create_directory(folder / "montages");
  for (std::size_t c = 0; c < tiles_.size(); ++c) {
    if (!tiles_[c].empty()) {
      io::write_png(folder / "montages" / fmt::format("cluster_{:03}.png", c + 1),
                    draw_montage(tiles_[c]));
    }
  }
  io::write_png(folder / "overview.png", draw_overview(tiles_));
}

}  // namespace vqmorph
