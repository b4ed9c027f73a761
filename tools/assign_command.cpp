#include "base/error.hpp"
#include "base/random.hpp"
#include "io/csv.hpp"
#include "io/text.hpp"
#include "tools/sharded_job.hpp"
#include "tools/tree_file.hpp"

namespace vqmorph {
namespace {

io::Table table_of(const io::Ids& ids, const std::vector<Assignment>& found) {
  return {io::id_column(ids),
          io::column_of<io::Integers>("cluster", found, &Assignment::cluster),
          io::column_of<io::Reals>("confidence", found, &Assignment::confidence),
          io::column_of<io::Reals>("distance", found, &Assignment::distance),
          io::column_of<io::Reals>("margin", found, &Assignment::margin),
          io::column_of<io::Reals>("outlier", found, &Assignment::outlier),
          io::column_of<io::Integers>("next_cluster", found, &Assignment::next_cluster)};
}

io::Table read_shard(const io::Path& path, io::IdKind ids) {
  const io::FitsFile file = io::FitsFile::open(path);
  std::ignore = file.move_to(1);
  const io::TableReader reader(file);
  io::Table table = table_of({}, {});
  for (io::Column& column : table) {
    column = column.name == "id" ? ids.column(reader.ids().value_or(io::Ids()))
                                 : reader.numbers(column.name);
  }
  return table;
}

void join(const std::vector<io::Path>& shards, io::IdKind ids, const io::Path& path) {
  if (io::lower(path.extension()) == ".csv") {
    for (const io::Path& shard : shards) {
      io::append_to_file(path, io::format_csv(read_shard(shard, ids), &shard == shards.data()));
    }
    return;
  }
  io::FitsFile file = io::FitsFile::create(path);
  io::Table columns = table_of({}, {});
  columns.front() = ids.column({});
  io::create_table(file, "CLUSTERS", columns, {}, ids.longest);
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
  if (codes.model_checksum != classes.model_checksum) {
    fail("{}: these codes are from another model than the classes: {}, not {}", path.string(),
         named(codes.model_checksum), named(classes.model_checksum));
  }
  if (codes.codes.positions != classes.centres.positions) {
    fail("{}: these codes are from another model than the classes: they have {} positions, not {}",
         path.string(), codes.codes.positions, classes.centres.positions);
  }
  if (codes.model_checksum.empty()) {
    console.note("neither file names its model, so they are taken to share one");
  }
}

}  // namespace

void run_assign(const CommonOptions& common, const io::Path& classes, const io::Path& codes) {
  ShardedJob job(common);
  const std::optional<Index> rows = job.run([&] {
    const io::Path tree = std::filesystem::is_directory(classes) ? classes / "tree.h5" : classes;
    const auto saved = std::make_shared<SavedClasses>(read_classes(tree));
    const auto reader = std::make_shared<io::CodesReader>(codes);
    require_same_model(*saved, reader->read({0, 1}), codes, job.console());

    const Index size = std::clamp<Index>(ceil_div(reader->rows(), 32), 1024, 16384);
    const auto make = [=](Index shard, const io::Path& path) {
      const io::CodesFile part = reader->read({shard * size, (shard + 1) * size});
      io::FitsFile file = io::FitsFile::create(path);
      io::write_table(file, "CLUSTERS", table_of(part.ids, saved->assign(part.codes)));
      file.close();
    };
    const auto refuse = [&](const std::string& id) {
      fail("{}: the id {} occurs twice", codes.string(), id);
    };
    ShardedJob::Plan plan{"assigning", {tree, codes}, {}, make, join, refuse};
    const std::uint64_t key = mix_file(mix_file(mix(0, io::creator()), tree), codes);
    for (Index first = 0; first < reader->rows(); first += size) {
      plan.keys.push_back(mix(key, first));
    }
    return plan;
  });
  if (rows) {
    job.console().note(
        fmt::format("wrote the classes of {} galaxies to {}", *rows, common.output.string()));
  }
}

}  // namespace vqmorph
