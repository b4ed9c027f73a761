#include "cluster/sparse/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vqmorph::sparse {

const Neighbour* NeighbourUpdater::nearest(Name cluster) {
  std::vector<Neighbour>& list = (*neighbours_)[cluster].list;
  const auto changed = [&](const Neighbour& other) {
    return forest_->size(other.name) != other.size;
  };
  // Those that changed have moved away, or beyond the horizon, so they can wait their turn.
  auto best = std::ranges::min_element(list, std::less());
  if (best != list.end() && changed(*best)) {
    pieces_.clear();
    std::erase_if(list, [&](const Neighbour& other) {
      if (!changed(other)) {
        return false;
      }
      add_piece(cluster, other);
      return true;
    });
    complete_sums({cluster});
    keep_updated(cluster);
    best = std::ranges::min_element(list, std::less());
  }
  return best == list.end() ? nullptr : &*best;
}

void NeighbourUpdater::merge(Name cluster, Neighbour nearest) {
  pieces_.clear();
  for (const Name side : {cluster, nearest.name}) {
    for (const Neighbour& other : std::exchange((*neighbours_)[side].list, {})) {
      add_piece(side, other);
    }
  }
  std::erase_if(pieces_, [&](const Piece& piece) {
    return piece.cluster == cluster || piece.cluster == nearest.name;
  });
  complete_sums({cluster, nearest.name});
  const Name kept = std::min(cluster, nearest.name);
  (*neighbours_)[kept].horizon = merged_horizon(cluster, nearest.name, nearest.height);
  forest_->merge(cluster, nearest.name, nearest.sum);
  (*neighbours_)[kept].list.reserve(updated_.size());
  keep_updated(kept);
}

void NeighbourUpdater::add_piece(Name side, const Neighbour& neighbour) {
  const Forest::Place place = forest_->find(neighbour.name);
  pieces_.push_back({place.cluster, side, place.offset, neighbour.size, neighbour.sum});
}

void NeighbourUpdater::complete_sums(std::initializer_list<Name> sides) {
  std::ranges::sort(pieces_, {},
                    [](const Piece& piece) { return Index{piece.cluster} << 32 | piece.offset; });
  updated_.clear();
  piece_starts_.clear();
  Index unknown = 0;
  for (Index i = 0; i < std::ssize(pieces_); ++i) {
    const Piece& piece = pieces_[i];
    if (i == 0 || piece.cluster != pieces_[i - 1].cluster) {
      piece_starts_.push_back(i);
      forest_->prefetch(piece.cluster);
      __builtin_prefetch(&(*neighbours_)[piece.cluster].horizon);
      updated_.push_back({0, 0, piece.cluster, forest_->size(piece.cluster)});
      for (const Name side : sides) {
        unknown += Index{forest_->size(side)} * updated_.back().size;
      }
    }
    unknown -= Index{forest_->size(piece.side)} * piece.size;
  }
  piece_starts_.push_back(std::ssize(pieces_));
  const auto complete = [&](Index i) {
    constexpr Index kAhead = 4;
    __builtin_prefetch(
        forest_->members(updated_[std::min(i + kAhead, std::ssize(updated_) - 1)].name, 0, 0)
            .data());
    const std::span own(pieces_.begin() + piece_starts_[i], pieces_.begin() + piece_starts_[i + 1]);
    for (const Name side : sides) {
      updated_[i].sum += complete_sum(side, updated_[i].name, own);
    }
  };
  constexpr Index kWorthSharing = 1 << 13;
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

std::int64_t NeighbourUpdater::complete_sum(Name side, Name cluster,
                                            std::span<const Piece> pieces) const {
  std::int64_t sum = 0;
  Index known = 0;
  const auto count_up_to = [&](Index end) {
    if (end > known) {
      sum += forest_->words().sum(forest_->members(side, 0, forest_->size(side)),
                                  forest_->members(cluster, known, end - known), forest_->ward());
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
  return sum;
}

void NeighbourUpdater::keep_updated(Name cluster) {
  for (Neighbour& other : updated_) {
    other.height = forest_->height(cluster, other.name, other.sum);
    if (must_be_listed(*forest_, cluster, (*neighbours_)[cluster].horizon, other,
                       (*neighbours_)[other.name].horizon)) {
      (*neighbours_)[cluster].list.push_back(other);
    }
  }
}

Rank NeighbourUpdater::merged_horizon(Name a, Name b, double height) const {
  const Rank& of_a = (*neighbours_)[a].horizon;
  const Rank& of_b = (*neighbours_)[b].horizon;
  const double size_a = forest_->size(a);
  const double size_b = forest_->size(b);
  // Put the bounds to any third cluster into the Lance-Williams update, and this is what is left.
  const double bound = forest_->ward()
                           ? of_a.height + of_b.height - height
                           : (size_a * of_a.height + size_b * of_b.height) / (size_a + size_b);
  constexpr double kBelowRounding = 1 - 1e-12;
  return std::max(std::min(of_a, of_b), Rank{bound * kBelowRounding});
}

}  // namespace vqmorph::sparse
