#include "pipeline/distributed/sharded_job.hpp"

#include <omp.h>
#include <unistd.h>

#include <numeric>
#include <random>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/formats/fits_table.hpp"
#include "io/tables/id_spool.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "vqmorph-shard-";

std::uint64_t hash_file(std::uint64_t seed, const io::Path& file) {
  std::error_code absent;
  return hash_combine(
      hash_combine(hash_combine(seed, fs::absolute(file).lexically_normal().string()),
                   fs::file_size(file, absent)),
      fs::last_write_time(file, absent).time_since_epoch().count());
}

ShardedJob::ShardedJob(const io::Destination& to, Ranks& ranks, int threads, Observer observer)
    : output_(to.path),
      folder_(to.path.string() + ".parts"),
      force_(to.force),
      ranks_(&ranks),
      threads_(threads > 0 || ranks.local_size == 1
                   ? threads
                   : std::clamp(static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)) / ranks.local_size,
                                1, omp_get_max_threads())),
      observer_(std::move(observer)) {}

io::Path ShardedJob::file_of(std::uint64_t key) const {
  return folder_ / fmt::format("{}{:016x}.fits", kPrefix, key);
}

Index ShardedJob::count_finished(const Plan& plan) const {
  return std::ranges::count_if(plan.keys,
                               [&](std::uint64_t key) { return fs::exists(file_of(key)); });
}

std::optional<JobResult> ShardedJob::run(const std::function<Plan()>& make_plan) {
  Plan plan;
  std::unique_ptr<io::Outputs> outputs;
  ranks_->collective([&] {
    plan = make_plan();
    outputs = std::make_unique<io::Outputs>(
        io::Outputs::one_file(output_, std::move(plan.inputs), force_, plan.companion));
  });
  const std::uint64_t whole = std::accumulate(
      plan.keys.begin(), plan.keys.end(), std::uint64_t{0},
      [](std::uint64_t seed, std::uint64_t key) { return hash_combine(seed, key); });
  const bool same = ranks_->agree(static_cast<std::uint32_t>(whole));
  ranks_->collective([&] {
    if (!same) {
      fail("the ranks differ in their files, options or device; try `device` cpu");
    }
    if (const Index finished = ranks_->rank == 0 ? count_finished(plan) : 0; finished > 0) {
      observer_.note("{} of {} shards are already finished", finished, plan.keys.size());
    }
  });

  JobResult result;
  try {
    ranks_->collective([&] { make_shards(plan); });
    ranks_->leave();
    if (ranks_->rank > 0) {
      return std::nullopt;
    }
    outputs->write(
        [&](const io::Path& folder) { result = join_shards(plan, folder / output_.filename()); },
        observer_);
  } catch (const std::runtime_error& error) {
    const Index finished = count_finished(plan);
    // A few shards are made again in seconds, and are not worth leaving about.
    if (finished > 8) {
      fail("{}; {} finished shards are kept in {}", error.what(), finished, folder_.string());
    }
    remove_shards();
    throw;
  }
  remove_shards();
  return result;
}

void ShardedJob::make_shards(const Plan& plan) const {
  std::vector<Index> own;
  for (Index shard = ranks_->rank; shard < std::ssize(plan.keys); shard += ranks_->size) {
    if (!fs::exists(file_of(plan.keys[shard]))) {
      own.push_back(shard);
    }
  }
  if (ranks_->size > 1) {
    observer_.note("{} ranks share {} shards", ranks_->size, plan.keys.size());
  }
  fs::create_directories(folder_);
  const io::Path unfinished =
      folder_ / fmt::format("{}{:08x}.tmp", kPrefix, std::random_device()());
  Progress progress{plan.task + " shard", 0, std::ssize(own)};
  observer_.report(progress);
  const auto save = [&](const Write& write) {
    const Index shard = own.at(progress.done);
    const std::vector<io::Skipped> skipped = write(unfinished);
    const io::Path table = io::skipped_table_of(file_of(plan.keys[shard]));
    fs::remove(table);
    if (!skipped.empty()) {
      io::append_skipped(table, skipped);
      io::flush_to_disk(table);
    }
    io::flush_to_disk(unfinished);
    fs::rename(unfinished, file_of(plan.keys[shard]));
    ++progress.done;
    observer_.report(progress);
  };
  if (!own.empty()) {
    plan.make(own, save);
  }
}

JobResult ShardedJob::join_shards(const Plan& plan, const io::Path& file) const {
  std::vector<io::Path> shards;
  io::IdKind kind;
  JobResult result;
  const io::IdSpool spool(file.string() + ".ids");
  for (const std::uint64_t key : plan.keys) {
    const io::Path path = file_of(key);
    if (!fs::exists(path)) {
      fail("{} is missing; every rank must see the same folder", path.string());
    }
    const std::vector<io::Skipped> skipped = io::read_skipped(io::skipped_table_of(path));
    io::append_skipped(file.parent_path() / plan.companion.filename(), skipped);
    if (result.skipped < kMaxNamed) {
      result.first_skipped.insert(result.first_skipped.end(), skipped.begin(), skipped.end());
    }
    result.skipped += std::ssize(skipped);
    if (!fs::is_empty(path)) {
      const io::FitsFile shard = io::FitsFile::open(shards.emplace_back(path));
      std::ignore = shard.move_to(1);
      const io::Ids ids = io::TableReader(shard).ids().value_or(io::Ids());
      kind.include(ids);
      spool.add(ids);
      result.rows += std::ssize(ids);
    }
  }
  if (result.rows == 0) {
    refuse_all_skipped(result.first_skipped, result.skipped);
  }
  if (const auto duplicate = spool.find_duplicate()) {
    plan.refuse_duplicate(*duplicate);
  }
  plan.join(shards, kind, file);
  return result;
}

void ShardedJob::remove_shards() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().filename().string().starts_with(kPrefix)) {
      fs::remove(entry.path(), ignored);
    }
  }
  rmdir(folder_.c_str());  // Only if nothing of anyone else's is in it.
}

}  // namespace vqmorph
