#include "base/random.hpp"
#include "io/formats/csv.hpp"
#include "io/results/table_file.hpp"
#include "pipeline/classes/drift.hpp"
#include "pipeline/classes/tree_file.hpp"
#include "pipeline/distributed/jobs.hpp"

namespace vqmorph {
namespace {

io::Table read_shard(const io::Path& path, io::IdKind ids) {
  const io::FitsFile file = io::FitsFile::open(path);
  std::ignore = file.move_to(1);
  file.verify();
  const io::TableReader reader(file);
  io::Table table;
  Index first = 0;
  do {
    const Range block{first, first + reader.block()};
    for (std::size_t i = 0; const std::string& name : reader.names()) {
      io::Column part = name == "id" ? ids.column(reader.ids(block).value_or(io::Ids()))
                                     : reader.column(name, block);
      if (first == 0) {
        table.push_back(std::move(part));
      } else {
        table[i++].append(part);
      }
    }
    first = block.last;
  } while (first < reader.rows());
  return table;
}

void join(const std::vector<io::Path>& shards, io::IdKind ids, const io::Provenance& provenance,
          const io::Path& path, DriftCheck& drift) {
  const auto take = [&](const io::Path& shard) {
    io::Table table = read_shard(shard, ids);
    drift.add(table);
    return table;
  };
  if (io::is_csv(path)) {
    for (const io::Path& shard : shards) {
      io::append_to_file(path, io::format_csv(take(shard), &shard == shards.data()));
    }
    io::write_json(io::record_of(path), io::as_json(provenance));
    return;
  }
  io::FitsFile file = io::FitsFile::create(path);
  io::create_table(file, "CLUSTERS", read_shard(shards.front(), ids), {}, ids.longest);
  file.record(provenance);
  for (const io::Path& shard : shards) {
    io::append_rows(file, take(shard));
  }
  file.close();
}

}  // namespace

void assign_to_file(const io::Path& classes, const io::Path& run, int threads,
                    const io::Destination& to, Ranks& ranks, const Observer& observer) {
  io::require_table_ending(to.path);
  const io::Path codes = io::codes_in(run);
  std::optional<DriftCheck> drift;
  const auto result = ShardedJob(to, ranks, threads, observer).run([&] {
    const io::Path tree = tree_in(classes);
    const auto saved = std::make_shared<Classifier>(read_classifier(tree));
    const auto reader = std::make_shared<io::CodesReader>(codes);
    if (ranks.rank == 0) {
      reader->verify();
    }
    saved->require_same_model(reader->read({0, 1}), codes, observer);

    const Index size = std::clamp<Index>(ceil_div(reader->rows(), 32), 1024, 16384);
    const auto write = [=](Index shard, const io::Path& path) {
      const io::CodesFile part =
          reader->read({shard * size, (shard + 1) * size}, io::CodesReader::Wanted::kUnrotated);
      io::FitsFile file = io::FitsFile::create(path);
      io::write_table(file, "CLUSTERS", saved->assign(part));
      file.close();
      return std::vector<io::Skipped>();
    };
    const auto make = [=](std::span<const Index> shards, const ShardedJob::Save& save) {
      for (const Index shard : shards) {
        save([&](const io::Path& path) { return write(shard, path); });
      }
    };
    const auto refuse = [&](const std::string& id) {
      fail("{}: the id {} occurs twice", codes.string(), id);
    };
    const auto join_all = [=, &drift](const auto& shards, io::IdKind ids, const io::Path& path) {
      join(shards, ids, saved->provenance, path, drift.emplace(*saved));
    };
    ShardedJob::Plan plan{"assigning",
                          {tree, codes},
                          {},
                          make,
                          join_all,
                          refuse,
                          io::is_csv(to.path) ? io::record_of(to.path) : io::Path()};
    const std::uint64_t key = hash_file(hash_file(hash_combine(0, io::creator()), tree), codes);
    for (Index first = 0; first < reader->rows(); first += size) {
      plan.keys.push_back(hash_combine(key, first));
    }
    return plan;
  });
  if (result && drift) {
    drift->warn(observer);
    observer.note("wrote the classes of {} galaxies to {}", result->rows, to.path.string());
  }
}

}  // namespace vqmorph
