// ClosePairs on the CPU: gives each block of columns to the scan that is fastest for their size.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "base/vectorised.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/cpu/pairs/kernels.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

using Rows = PairKernel::Rows;

VQ_VECTORISED void sum_singles(const ClosePairs& op, std::span<ClosePair> pairs) {
  for (ClosePair& pair : pairs) {
    const std::int64_t count =
        hamming_distance(op, op.starts.data[pair.row], op.starts.data[pair.column]);
    pair.sum = op.ward ? count * count : count;
  }
}

/// One thread's part of the operation.
class Worker {
 public:
  Worker(const ClosePairs& op, const PairKernel& kernel) : op_(&op), kernel_(&kernel) {}

  void by_groups(Rows rows, ClusterList columns) {
    const PairGroup group(*op_, columns, kernel_->bytes / 4);
    thread_local std::vector<PairHit> room;
    room.resize(std::max(room.size(), rows.size()));
    std::span hits = room;
    kernel_->scan_group(*op_, rows, group, hits);
    for (const PairHit& hit : hits) {
      std::int64_t total = 0;
      for (unsigned lanes = hit.lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        total += hit.sums[lane];
        if (!group.dealt) {
          pairs_.push_back({hit.row, group.clusters[lane], hit.sums[lane]});
        }
      }
      if (group.dealt) {
        pairs_.push_back({hit.row, columns.front(), total});
      }
    }
  }

  void by_histograms(Rows rows, ClusterList columns) {
    near_.resize(rows.size());
    kernel_->scan_histograms(*op_, rows, columns, near_.data());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::uint64_t bits = near_[row]; bits != 0; bits &= bits - 1) {
        candidates_[std::countr_zero(bits)].push_back(rows[row]);
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!candidates_[i].empty()) {
        by_groups(candidates_[i], columns.subspan(i, 1));
        candidates_[i].clear();
      }
    }
  }

  void by_slices(Rows rows, ClusterList columns) {
    kernel_->scan_slices(*op_, rows, columns, pairs_);
    sum_singles(*op_, pairs_);
  }

  /// Reports those of the pairs found since last time that are truly within reach.
  void report() {
    std::erase_if(pairs_, [&](const ClosePair& pair) {
      return pair.column >= pair.row || !pair_within_reach(*op_, pair.row, pair.column, pair.sum);
    });
    const Index first = std::atomic_ref(*op_->count.data).fetch_add(pairs_.size());
    if (first < op_->pairs.size) {
      std::copy_n(pairs_.begin(), std::min(std::ssize(pairs_), op_->pairs.size - first),
                  op_->pairs.data + first);
    }
    pairs_.clear();
  }

 private:
  const ClosePairs* op_;
  const PairKernel* kernel_;
  std::vector<ClosePair> pairs_;
  std::vector<std::uint64_t> near_;
  std::array<std::vector<PairRow>, 64> candidates_;  ///< For each column.
};

struct Task {
  void (Worker::*scan)(Rows, ClusterList);
  Rows rows;
  ClusterList columns;
};

/// A table pays for its making only if this many galaxies look things up in it.
constexpr Index kWorthATable = 256;

/// The longest come first, so that the threads end together.
std::vector<Task> tasks_of(const ClosePairs& op, Rows rows, ClusterList columns, std::size_t bytes,
                           bool tables) {
  std::vector<Task> tasks;
  const auto add = [&](auto scan, Rows these, ClusterList clusters, std::size_t most) {
    for (; !these.empty() && !clusters.empty();
         clusters = clusters.first(clusters.size() - tasks.back().columns.size())) {
      tasks.push_back({scan, these, clusters.last(std::min(most, clusters.size()))});
    }
  };
  const auto take_from = [&](Index size) {
    const ClusterList larger(
        std::ranges::partition_point(columns, [&](Index c) { return cluster_size(op, c) < size; }),
        columns.end());
    columns = columns.first(columns.size() - larger.size());
    return larger;
  };
  add(&Worker::by_groups, rows, take_from(kDealtSize), 1);
  if (tables &&
      std::ranges::none_of(rows, [](const PairRow& row) { return std::isinf(row.reach); })) {
    add(&Worker::by_histograms, rows, take_from(2), bytes);
  }
  const Rows larger(
      std::ranges::partition_point(rows, [](const PairRow& row) { return row.size == 1; }),
      rows.end());
  if (const Rows singles = rows.first(rows.size() - larger.size());
      tables && std::ssize(singles) >= kWorthATable) {
    add(&Worker::by_groups, rows, take_from(2), bytes / 4);
    add(&Worker::by_slices, singles, columns, 8 * bytes);
    rows = larger;
  }
  add(&Worker::by_groups, rows, columns, bytes / 4);
  return tasks;
}

}  // namespace

Operation plan(const ClosePairs& op, PairKernel kernel) {
  return [op, kernel] {
    constexpr Index kWorthSharing = 1 << 16;
    *op.count.data = 0;
    const bool tables = TableKeys::suit(op) && op.rows.galaxies() >= kWorthATable;
    const PairRows rows(op, tables);
    const std::vector<std::int32_t> columns = by_size(op, op.columns);
    const std::vector<Task> tasks = tasks_of(op, rows.all(), columns, kernel.bytes, tables);
#pragma omp parallel if (op.rows.galaxies() * op.columns.galaxies() > kWorthSharing)
    {
      Worker worker(op, kernel);
#pragma omp for schedule(dynamic) nowait
      for (const Task& task : tasks) {
        (worker.*task.scan)(task.rows, task.columns);
        worker.report();
      }
    }
  };
}

Operation plan(const ClosePairs& op) { return plan(op, pair_kernels().front()); }

}  // namespace vqmorph::cpu
