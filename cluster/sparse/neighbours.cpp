#include "cluster/sparse/neighbours.hpp"

#include <array>
#include <utility>

namespace vqmorph::sparse {

Rank merged_horizon(const Forest& forest, const std::vector<Neighbours>& neighbours, Rank pair) {
  const Rank& of_a = neighbours[pair.low].horizon;
  const Rank& of_b = neighbours[pair.high].horizon;
  const double size_a = forest.size(pair.low);
  const double size_b = forest.size(pair.high);
  // Put the bounds to any third cluster into the Lance-Williams update, and this is what is left.
  const double bound = forest.ward()
                           ? of_a.height + of_b.height - pair.height
                           : (size_a * of_a.height + size_b * of_b.height) / (size_a + size_b);
  constexpr double kBelowRounding = 1 - 1e-12;
  return std::max(std::min(of_a, of_b), Rank{bound * kBelowRounding});
}

std::span<const Neighbour> NeighbourUpdater::up_to(Name cluster, Rank last) {
  std::vector<Neighbour>& list = (*neighbours_)[cluster].list;
  const auto changed = [&](const Neighbour& other) {
    return forest_->size(other.name) != other.size;
  };
  const auto later = [&](const Neighbour& other) {
    return other.height > last.height || other.rank(cluster) > last;
  };
  // Those that changed have moved away, or beyond the horizon, so they can wait their turn.
  std::span<const Neighbour> lowest = std::ranges::partition(list, later);
  if (std::ranges::any_of(lowest, changed)) {
    pieces_.clear();
    std::erase_if(list, [&](const Neighbour& other) {
      if (!changed(other)) {
        return false;
      }
      add_piece(0, other);
      return true;
    });
    complete_sums(std::array{forest_->members(cluster, 0, forest_->size(cluster))});
    keep_updated(cluster);
    lowest = std::ranges::partition(list, later);
  }
  return lowest;
}

void NeighbourUpdater::merge_lists(Name kept, Name absorbed) {
  pieces_.clear();
  for (std::int32_t side = 0; const Name name : {kept, absorbed}) {
    for (const Neighbour& other : std::exchange((*neighbours_)[name].list, {})) {
      add_piece(side, other);
    }
    ++side;
  }
  std::erase_if(pieces_, [&](const Piece& piece) { return piece.cluster == kept; });
  const Index offset = forest_->find(absorbed).offset;
  complete_sums(std::array{forest_->members(kept, 0, offset),
                           forest_->members(kept, offset, forest_->size(kept) - offset)});
  (*neighbours_)[kept].list.reserve(updated_.size());
  keep_updated(kept);
}

void NeighbourUpdater::add_piece(std::int32_t side, const Neighbour& neighbour) {
  const Forest::Place place = forest_->find(neighbour.name);
  pieces_.push_back({place.cluster, side, place.offset, neighbour.size, neighbour.sum});
}

void NeighbourUpdater::complete_sums(std::span<const Side> sides) {
  std::ranges::sort(pieces_, {},
                    [](const Piece& piece) { return Index{piece.cluster} << 32 | piece.offset; });
  updated_.clear();
  piece_starts_.clear();
  Index unknown = 0;  // Pairs of galaxies, times the words of each.
  for (Index i = 0; i < std::ssize(pieces_); ++i) {
    const Piece& piece = pieces_[i];
    if (i == 0 || piece.cluster != pieces_[i - 1].cluster) {
      piece_starts_.push_back(i);
      forest_->prefetch(piece.cluster);
      __builtin_prefetch(&(*neighbours_)[piece.cluster].horizon);
      updated_.push_back({0, 0, piece.cluster, forest_->size(piece.cluster)});
      for (const Side side : sides) {
        unknown += std::ssize(side) * updated_.back().size;
      }
    }
    unknown -= std::ssize(sides[piece.side]) * piece.size;
  }
  piece_starts_.push_back(std::ssize(pieces_));
  const auto complete = [&](Index i) {
    constexpr Index kAhead = 4;
    __builtin_prefetch(
        forest_->members(updated_[std::min(i + kAhead, std::ssize(updated_) - 1)].name, 0, 0)
            .data());
    updated_[i].sum =
        complete_sum(sides, updated_[i].name,
                     {pieces_.begin() + piece_starts_[i], pieces_.begin() + piece_starts_[i + 1]});
  };
  constexpr Index kWorthSharing = 1 << 15;
  if (unknown < kWorthSharing) {
    for (Index i = 0; i < std::ssize(updated_); ++i) {
      complete(i);
    }
    return;
  }
#pragma omp parallel for schedule(static, 16)
  for (Index i = 0; i < std::ssize(updated_); ++i) {
    complete(i);
  }
}

std::int64_t NeighbourUpdater::complete_sum(std::span<const Side> sides, Name cluster,
                                            std::span<const Piece> pieces) const {
  std::int64_t sum = 0;
  for (Index side = 0; side < std::ssize(sides); ++side) {
    Index known = 0;
    const auto count_up_to = [&](Index end) {
      if (end > known) {
        sum += forest_->words().sum(sides[side], forest_->members(cluster, known, end - known),
                                    forest_->ward());
      }
    };
    for (const Piece& piece : pieces) {
      if (piece.side == side) {
        count_up_to(piece.offset);
        sum += piece.sum;
        known = piece.offset + piece.size;
      }
    }
    count_up_to(forest_->size(cluster));
  }
  return sum;
}

void NeighbourUpdater::keep_updated(Name cluster) {
  Neighbours& own = (*neighbours_)[cluster];
  for (Neighbour& other : updated_) {
    other.height = forest_->height(cluster, other.name, other.sum);
    if (must_be_listed(*forest_, cluster, own.horizon, other, (*neighbours_)[other.name].horizon)) {
      own.list.push_back(other);
    }
  }
  own.find_nearest(cluster);
}

}  // namespace vqmorph::sparse
