#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/results/outputs.hpp"
#include "io/results/skipped.hpp"
#include "io/tables/table.hpp"
#include "pipeline/compute.hpp"
#include "pipeline/distributed/ranks.hpp"

namespace vqmorph {

struct JobResult {
  Index rows = 0;
  Index skipped = 0;
  std::vector<io::Skipped> first_skipped{};
};

/// A table that is made in shards, by one process or many. Finished shards wait in OUTPUT.parts
/// until the last is done, so a job that was stopped takes up where it left off.
class ShardedJob {
 public:
  /// Writes a shard: a FITS table with ids, or an empty file if it has no rows. Gives the galaxies
  /// that it left out.
  using Write = std::function<std::vector<io::Skipped>(const io::Path& file)>;
  using Save = std::function<void(const Write&)>;

  struct Plan {
    std::string task;
    std::vector<io::Path> inputs;
    /// For each shard, a hash of all that its rows depend on. It names the shard's file.
    std::vector<std::uint64_t> keys;
    /// Makes these shards, and calls `save` for each in turn.
    std::function<void(std::span<const Index> shards, const Save& save)> make;
    /// Writes the output from the shards that have rows.
    std::function<void(const std::vector<io::Path>& shards, io::IdKind ids, const io::Path& file)>
        join;
    /// Throws the error for an id that occurs twice.
    std::function<void(const std::string& id)> refuse_duplicate;
    /// A file beside the output: the table of those left out, or one that `join` writes.
    io::Path companion{};
  };

  /// With 0 threads it divides this machine's cores among its ranks.
  ShardedJob(const io::Destination& to, Ranks& ranks, int threads, Observer observer);

  /// Gives a result on the rank that wrote the output.
  std::optional<JobResult> run(const std::function<Plan()>& make_plan);

 private:
  [[nodiscard]] io::Path file_of(std::uint64_t key) const;
  [[nodiscard]] Index count_finished(const Plan& plan) const;
  void make_shards(const Plan& plan) const;
  [[nodiscard]] JobResult join_shards(const Plan& plan, const io::Path& file) const;
  void remove_shards() const;

  io::Path output_;
  io::Path folder_;
  bool force_;
  Ranks* ranks_;
  ScopedThreads threads_;
  Observer observer_;
};

/// Adds to a hash a file's name, size and time of last change.
std::uint64_t hash_file(std::uint64_t seed, const io::Path& file);

}  // namespace vqmorph
