#include "cluster/sparse/pair_finder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace vqmorph::sparse {
namespace {

/// Limits on one tile: the pairs that it may report, its pairs of clusters, for each of which a GPU
/// keeps a sum, and its pairs of galaxies, so that progress can be shown.
constexpr Index kMaxReported = Index{1} << 19;
constexpr Index kMaxClusterPairs = Index{1} << 26;
constexpr Index kMaxGalaxyPairs = Index{1} << 32;

PackedCodes pack(Backend& backend, const Forest& forest, const std::vector<Name>& names) {
  std::vector<std::uint64_t> rows;
  rows.reserve(forest.galaxies() * forest.words().width());
  for (const Name name : names) {
    const auto members = forest.members(name, 0, forest.size(name));
    rows.insert(rows.end(), members.begin(), members.end());
  }
  return {backend, forest.words(), rows};
}

}  // namespace

PairFinder::PairFinder(Backend& backend, const Forest& forest, const std::vector<Name>& names,
                       Index first_row)
    : first_row_(first_row), codes_(pack(backend, forest, names)), arena_(backend) {
  std::vector<std::int32_t> owners;
  std::vector<float> spreads;
  for (const Name name : names) {
    owners.insert(owners.end(), forest.size(name), static_cast<std::int32_t>(spreads.size()));
    starts_.push_back(static_cast<std::int32_t>(owners.size()));
    spreads.push_back(forest.spread(name));
  }
  const Index count = std::ssize(names);
  reaches_ = arena_.zeros<float>(count);
  static_cast<BitPlanes&>(op_) = codes_.planes();
  op_.ward = forest.ward();
  op_.starts = arena_.copy_of(starts_);
  op_.owners = arena_.copy_of(owners);
  op_.spreads = arena_.copy_of(spreads);
  op_.reaches = reaches_;
  op_.pairs = arena_.zeros<ClosePair>(std::min(kMaxReported, count * count));
  op_.count = arena_.zeros<std::uint32_t>(1);
}

void PairFinder::run(const std::vector<float>& reaches, Index expected, const Taker& take,
                     const PassObserver& observe) {
  const ClusterRange before = range(0, first_row_);
  const ClusterRange rows = range(first_row_, reaches_.size);
  const Index total = rows.galaxies() * (rows.galaxies() + 2 * before.galaxies()) / 2;
  Index done = 0;
  // Depth first, and each triangle before the rectangle between its halves: a cluster then meets
  // about as many new clusters as it has met, so few of them are within its reach.
  std::vector<Tile> pending{{rows, before}, {rows, rows}};
  while (!pending.empty()) {
    const Tile tile = pending.back();
    pending.pop_back();
    if (tile.rows.count() == 0 || tile.columns.count() <= (tile.triangle() ? 1 : 0)) {
      continue;
    }
    if (small_enough(tile, expected) && compare(tile, reaches, take)) {
      done += tile.galaxy_pairs();
      observe(done, total);
    } else {
      split(tile, pending);
    }
  }
}

bool PairFinder::small_enough(const Tile& tile, Index expected) const {
  constexpr Index kSurplus = 16;  // For each cluster, since its reach is lowered with caution.
  const Index pairs = tile.rows.count() * tile.columns.count();
  const Index reported = kSurplus * (tile.rows.count() + tile.columns.count()) +
                         3 * expected * tile.rows.galaxies() * tile.columns.count() / reaches_.size;
  // In a triangle no reach has been lowered yet, so all its pairs are reported.
  return pairs == 1 ||
         (pairs <= kMaxClusterPairs && tile.galaxy_pairs() <= kMaxGalaxyPairs &&
          std::min(pairs, reported) <= kMaxReported && (!tile.triangle() || pairs <= reported));
}

void PairFinder::split(const Tile& tile, std::vector<Tile>& pending) const {
  const auto halves = [&](const ClusterRange& whole) {
    // At a round number, since a back end works on whole groups of columns.
    const Index middle = whole.first + whole.count() / 2;
    const Index step =
        static_cast<Index>(std::bit_floor(std::max<std::size_t>(whole.count() / 2, 1)));
    const Index cut = std::max((middle + step / 2) / step * step, whole.first + 1);
    return std::pair(range(whole.first, cut), range(cut, whole.last));
  };
  if (tile.triangle()) {
    const auto [low, high] = halves(tile.rows);
    pending.insert(pending.end(), {{high, low}, {high, high}, {low, low}});
  } else if (tile.rows.count() > tile.columns.count()) {
    const auto [low, high] = halves(tile.rows);
    pending.insert(pending.end(), {{high, tile.columns}, {low, tile.columns}});
  } else {
    const auto [low, high] = halves(tile.columns);
    pending.insert(pending.end(), {{tile.rows, high}, {tile.rows, low}});
  }
}

bool PairFinder::compare(const Tile& tile, std::span<const float> reaches, const Taker& take) {
  Backend& backend = arena_.backend();
  for (const ClusterRange& part : {tile.rows, tile.columns}) {
    backend.upload(reaches_.slice(part.first, part.count()),
                   reaches.subspan(part.first, part.count()));
  }
  op_.rows = tile.rows;
  op_.columns = tile.columns;
  op_.mutual = tile.columns.first >= first_row_;
  backend.run(op_);
  const Index count = backend.download(op_.count).front();
  if (count > op_.pairs.size) {
    return false;
  }
  found_.resize(std::max(count, std::ssize(found_)));
  backend.copy(found_.data(), op_.pairs.data, count * Index{sizeof(ClosePair)});
  take(tile, std::span(found_).first(count));
  return true;
}

}  // namespace vqmorph::sparse
