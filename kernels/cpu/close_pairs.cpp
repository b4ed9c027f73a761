// The columns pass in strips that fit the first-level cache. For each row cluster, the Hamming
// kernel's distances to a strip are added up by column, and then by column cluster.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <type_traits>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/packed_codes.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

constexpr Index kBlock = PackedCodes::kBlock;
constexpr Index kStrip = 8 * kBlock;
/// Rows whose squared distances to one column are sure to fit 31 bits.
constexpr Index kRowsASum = 32768;
/// A thread takes the row clusters that start in this many galaxies.
constexpr Index kBand = 128;

VQ_VECTORISED void accumulate(const std::uint8_t* __restrict distances, Index count, bool squared,
                              bool first, std::int32_t* __restrict sums) {
  for (Index j = 0; j < count; ++j) {
    const std::uint16_t distance = distances[j];
    const auto term = static_cast<std::uint16_t>(squared ? distance * distance : distance);
    sums[j] = first ? term : sums[j] + term;
  }
}

/// Column clusters that end in one strip, and what the test for reach needs of them.
struct Columns {
  Index first = 0;
  Index count = 0;
  std::array<std::int32_t, kStrip> ends{};  ///< Within the strip.
  std::array<float, kStrip> sizes{};
};

/// close[j] = whether column cluster j is within reach of the row. Every choice is a constant in
/// the loop: bytes are one galaxy's distances, and integers the sums for clusters of one.
template <bool kWard, bool kMutual, class Sum>
__attribute__((always_inline)) inline void mark_by_rule(const ClosePairs& op, Index row,
                                                        const Columns& columns, Index count,
                                                        const Sum* __restrict sums,
                                                        std::uint8_t* __restrict close) {
  constexpr bool kOneRow = sizeof(Sum) == 1;
  constexpr bool kSingles = std::is_integral_v<Sum>;
  const float size =
      kOneRow ? 1 : static_cast<float>(op.starts.data[row + 1] - op.starts.data[row]);
  const float spread = kOneRow ? 0 : op.spreads.data[row];
  const float reach = op.reaches.data[row];
  const float* spreads = op.spreads.data + columns.first;
  const float* reaches = op.reaches.data + columns.first;
  const float* sizes = columns.sizes.data();
  for (Index j = 0; j < count; ++j) {
    const float other = kSingles ? 1 : sizes[j];
    const auto sum = static_cast<float>(sums[j]);
    close[j] = within_reach(kWard, kOneRow && kWard ? sum * sum : sum, size, other,
                            kSingles ? spread : spread + spreads[j],
                            pair_reach(kWard, kMutual, size, other, reach, reaches[j]));
  }
}

template <class Sum>
VQ_VECTORISED void mark_close(const ClosePairs& op, Index row, const Columns& columns, Index count,
                              const Sum* sums, std::uint8_t* close) {
  if (op.ward && op.mutual) {
    mark_by_rule<true, true>(op, row, columns, count, sums, close);
  } else if (op.ward) {
    mark_by_rule<true, false>(op, row, columns, count, sums, close);
  } else if (op.mutual) {
    mark_by_rule<false, true>(op, row, columns, count, sums, close);
  } else {
    mark_by_rule<false, false>(op, row, columns, count, sums, close);
  }
}

/// One thread's work on some of the rows.
class Band {
 public:
  Band(const ClosePairs& op, HammingRow kernel) : op_(op), kernel_(kernel) {}

  /// Of the row clusters [top, bottom), which are at most kBand.
  void scan(Index top, Index bottom) {
    carried_.fill(0);
    const Index end = std::min<Index>(op_.columns.last_galaxy, start(bottom - 1));
    for (Index strip = op_.columns.first_galaxy / kBlock * kBlock; strip < end; strip += kStrip) {
      const Index first = std::max(strip, op_.columns.first_galaxy);
      const Index last = std::min(strip + kStrip, end);
      columns_.first = op_.owners.data[first];
      columns_.count = op_.owners.data[last] - columns_.first;
      for (Index j = 0; j < columns_.count; ++j) {
        const Index column = columns_.first + j;
        columns_.ends[j] = static_cast<std::int32_t>(start(column + 1) - strip);
        columns_.sizes[j] = static_cast<float>(size(column));
      }
      const bool singles = start(columns_.first) == first && columns_.count == last - first;
      for (Index row = std::max(top, columns_.first + 1); row < bottom; ++row) {
        if (singles && size(row) <= kRowsASum) {
          scan_singles(row, strip, first, last);
        } else {
          scan_clusters(row, strip, first, last, carried_[row - top]);
        }
      }
    }
    flush();
  }

 private:
  [[nodiscard]] Index start(Index cluster) const { return op_.starts.data[cluster]; }
  [[nodiscard]] Index size(Index cluster) const { return start(cluster + 1) - start(cluster); }

  /// Leaves in `sums_` the sums over the galaxies [top, bottom) for `count` columns from `strip`.
  void sum_rows(Index top, Index bottom, Index strip, Index count) {
    count = round_up(count, kBlock);
    for (Index galaxy = top; galaxy < bottom; ++galaxy) {
      kernel_(op_, galaxy, strip, strip + count, distances_.data());
      accumulate(distances_.data(), count, op_.ward, galaxy == top, sums_.data());
    }
  }

  /// Each column is a cluster.
  void scan_singles(Index row, Index strip, Index first, Index last) {
    const Index skipped = first - strip;
    if (size(row) > 1) {
      sum_rows(start(row), start(row + 1), strip, last - strip);
      report(row, &sums_[skipped], [&](Index j) { return sums_[skipped + j]; });
      return;
    }
    kernel_(op_, start(row), strip, round_up(last, kBlock), distances_.data());
    report(row, &distances_[skipped], [&](Index j) {
      const int distance = distances_[skipped + j];
      return op_.ward ? distance * distance : distance;
    });
  }

  /// `carried` is the sum so far for a column cluster that an earlier strip began.
  void scan_clusters(Index row, Index strip, Index first, Index last, std::int64_t& carried) {
    for (Index top = start(row); top < start(row + 1); top += kRowsASum) {
      sum_rows(top, std::min(top + kRowsASum, start(row + 1)), strip, last - strip);
      const bool more = top > start(row);
      std::int64_t running = 0;
      for (Index j = first - strip; j < last - strip; ++j) {
        running += sums_[j];
        running_[j] = more ? running_[j] + running : running;
      }
    }
    std::int64_t before = -carried;
    for (Index j = 0; j < columns_.count; ++j) {
      const std::int64_t running = running_[columns_.ends[j] - 1];
      totals_[j] = running - before;
      rounded_[j] = static_cast<float>(totals_[j]);
      before = running;
    }
    carried = running_[last - 1 - strip] - before;
    report(row, rounded_.data(), [&](Index j) { return totals_[j]; });
  }

  void report(Index row, const auto* rounded, auto exact) {
    const Index count = std::min(columns_.count, row - columns_.first);
    mark_close(op_, row, columns_, count, rounded, close_.data());
    const std::uint8_t* end = close_.data() + count;
    for (const std::uint8_t* next = close_.data(); next != end; ++next) {
      if (*next == 0) {
        next = static_cast<const std::uint8_t*>(std::memchr(next, 1, end - next));
        if (next == nullptr) {
          return;
        }
      }
      const Index j = next - close_.data();
      found_[count_++] = {static_cast<std::int32_t>(row),
                          static_cast<std::int32_t>(columns_.first + j), exact(j)};
      if (count_ == std::ssize(found_)) {
        flush();
      }
    }
  }

  void flush() {
    const Index first = std::atomic_ref(*op_.count.data).fetch_add(count_);
    if (first < op_.pairs.size) {
      std::copy_n(found_.begin(), std::min(count_, op_.pairs.size - first), op_.pairs.data + first);
    }
    count_ = 0;
  }

  alignas(64) std::array<std::uint8_t, kStrip> distances_{};
  alignas(64) std::array<std::int32_t, kStrip> sums_{};
  std::array<std::int64_t, kStrip> running_{};
  ClosePairs op_;
  HammingRow kernel_;
  Columns columns_;
  std::array<std::int64_t, kStrip> totals_{};
  std::array<float, kStrip> rounded_{};
  std::array<std::uint8_t, kStrip> close_{};
  std::array<std::int64_t, kBand> carried_{};
  std::array<ClosePair, 128> found_{};
  Index count_ = 0;
};

}  // namespace

Operation plan(const ClosePairs& op) {
  return [op, kernel = hamming_kernels().front().row] {
    *op.count.data = 0;
    const auto first_cluster_from = [&](Index galaxy) -> Index {
      return galaxy == op.rows.first_galaxy
                 ? op.rows.first
                 : op.owners.data[std::min(galaxy, op.rows.last_galaxy) - 1] + 1;
    };
#pragma omp parallel if (op.rows.galaxies() > kBand)
    {
      Band band(op, kernel);
#pragma omp for schedule(dynamic)
      for (Index galaxy = op.rows.first_galaxy; galaxy < op.rows.last_galaxy; galaxy += kBand) {
        const Index top = first_cluster_from(galaxy);
        if (const Index bottom = first_cluster_from(galaxy + kBand); top < bottom) {
          band.scan(top, bottom);
        }
      }
    }
  };
}

}  // namespace vqmorph::cpu
