#include "base/error.hpp"
#include "base/random.hpp"
#include "io/formats/csv.hpp"
#include "io/text.hpp"
#include "tools/json.hpp"
#include "tools/sharded_job.hpp"
#include "tools/tree_file.hpp"

namespace vqmorph {
namespace {

io::Table table_of(const io::CodesFile& codes, const std::vector<Assignment>& found) {
  io::Table table{io::id_column(codes.ids),
                  io::column_of<io::Integers>("cluster", found, &Assignment::cluster),
                  io::column_of<io::Reals>("confidence", found, &Assignment::confidence),
                  io::column_of<io::Reals>("distance", found, &Assignment::distance),
                  io::column_of<io::Reals>("margin", found, &Assignment::margin),
                  io::column_of<io::Reals>("outlier", found, &Assignment::outlier),
                  io::column_of<io::Integers>("next_cluster", found, &Assignment::next_cluster)};
  std::ranges::copy_if(codes.measurements, std::back_inserter(table),
                       [](const io::Column& column) { return column.name == "flags"; });
  return table;
}

io::Table read_shard(const io::Path& path, io::IdKind ids) {
  const io::FitsFile file = io::FitsFile::open(path);
  std::ignore = file.move_to(1);
  file.verify();
  const io::TableReader reader(file);
  io::Table table;
  for (const std::string& name : reader.names()) {
    table.push_back(name == "id" ? ids.column(reader.ids().value_or(io::Ids()))
                                 : reader.numbers(name));
  }
  return table;
}

bool is_csv(const io::Path& path) { return io::lower(path.extension()) == ".csv"; }

/// A CSV file has nowhere to say how it was made, so this file beside it does.
io::Path record_of(const io::Path& csv) { return csv.string() + ".json"; }

void join(const std::vector<io::Path>& shards, io::IdKind ids, const io::Provenance& provenance,
          const io::Path& path) {
  if (is_csv(path)) {
    for (const io::Path& shard : shards) {
      io::append_to_file(path, io::format_csv(read_shard(shard, ids), &shard == shards.data()));
    }
    write_json(record_of(path), as_json(provenance));
    return;
  }
  io::FitsFile file = io::FitsFile::create(path);
  io::create_table(file, "CLUSTERS", read_shard(shards.front(), ids), {}, ids.longest);
  file.record(provenance);
  for (const io::Path& shard : shards) {
    io::append_rows(file, read_shard(shard, ids));
  }
  file.close();
}

void require_same_model(const SavedClasses& classes, const io::CodesFile& codes,
                        const io::Path& path, const Console& console) {
  const auto named = [](const std::string& checksum) {
    return checksum.empty() ? "an unnamed model" : "the model " + checksum;
  };
  if (codes.provenance.model_checksum != classes.provenance.model_checksum) {
    fail("{}: these codes are from another model than the classes: {}, not {}", path.string(),
         named(codes.provenance.model_checksum), named(classes.provenance.model_checksum));
  }
  if (codes.codes.positions != classes.centres.positions) {
    fail("{}: these codes are from another model than the classes: they have {} positions, not {}",
         path.string(), codes.codes.positions, classes.centres.positions);
  }
  if (codes.provenance.model_checksum.empty()) {
    console.note("neither file names its model, so they are taken to share one");
  }
}

}  // namespace

void run_assign(const CommonOptions& common, const io::Path& classes, const io::Path& codes) {
  ShardedJob job(common);
  const auto result = job.run([&] {
    const io::Path tree = std::filesystem::is_directory(classes) ? classes / "tree.h5" : classes;
    const auto saved = std::make_shared<SavedClasses>(read_classes(tree));
    const auto reader = std::make_shared<io::CodesReader>(codes);
    if (job.is_first()) {
      reader->verify();
    }
    require_same_model(*saved, reader->read({0, 1}), codes, job.console());

    const Index size = std::clamp<Index>(ceil_div(reader->rows(), 32), 1024, 16384);
    const auto make = [=](Index shard, const io::Path& path) {
      const io::CodesFile part = reader->read({shard * size, (shard + 1) * size});
      io::FitsFile file = io::FitsFile::create(path);
      io::write_table(file, "CLUSTERS", table_of(part, saved->assign(part.codes)));
      file.close();
      return std::vector<io::Skipped>();
    };
    const auto refuse = [&](const std::string& id) {
      fail("{}: the id {} occurs twice", codes.string(), id);
    };
    const auto join_all = [=](const auto& shards, io::IdKind ids, const io::Path& path) {
      join(shards, ids, saved->provenance, path);
    };
    ShardedJob::Plan plan{"assigning",
                          {tree, codes},
                          {},
                          make,
                          join_all,
                          refuse,
                          is_csv(common.output) ? record_of(common.output) : io::Path()};
    const std::uint64_t key = hash_file(hash_file(hash_combine(0, io::creator()), tree), codes);
    for (Index first = 0; first < reader->rows(); first += size) {
      plan.keys.push_back(hash_combine(key, first));
    }
    return plan;
  });
  if (result) {
    job.console().note(fmt::format("wrote the classes of {} galaxies to {}", result->rows,
                                   common.output.string()));
  }
}

}  // namespace vqmorph
