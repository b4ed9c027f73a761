#include "pipeline/class_folder.hpp"

#include "io/formats/csv.hpp"
#include "io/results/checksum.hpp"
#include "io/results/folder_lock.hpp"
#include "io/results/label_file.hpp"
#include "io/results/table_file.hpp"
#include "pipeline/classes/compare.hpp"
#include "pipeline/classes/same_galaxies.hpp"
#include "pipeline/training/checkpoint.hpp"
#include "report/class_table.hpp"
#include "report/types.hpp"

namespace vqmorph {
namespace {

/// Codes that were in no file are kept with their classes, for the explorer.
constexpr const char* kOwnCodes = "clustered_codes.fits";

std::string checksum_of(const io::Ids& ids) {
  io::Checksum sum;
  for (const std::string& id : ids) {
    sum.add(id);
  }
  return sum.text();
}

double share_kept(const Partition& partition, std::span<const Placement> placed) {
  double same = 0;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    same += placed[i].cluster == partition.cluster[i] ? 1 : 0;
  }
  return same / static_cast<double>(placed.size());
}

io::Outputs plan_outputs(const io::Destination& to, std::vector<io::Path> inputs,
                         const io::Path& codes) {
  if (std::filesystem::exists(to.path / "model.h5") ||
      std::filesystem::exists(to.path / kCheckpointName)) {
    fail("{} holds a training run; choose another folder", to.path.string());
  }
  inputs.push_back(codes);
  std::vector<io::Path> names = report_files();
  if (codes.empty()) {
    names.insert(names.end(), {kOwnCodes, io::paths_file_of(kOwnCodes)});
  }
  names.insert(names.end(), {"clusters.csv", "clusters.fits", "classes.csv", "tree.h5",
                             "overview.png", "summary.json"});
  return io::Outputs({.folder = to.path,
                      .names = names,
                      .patterns = {"montages/cluster_[0-9][0-9][0-9].png"},
                      .inputs = std::move(inputs),
                      .force = to.force});
}

void write_own_codes(const io::Path& folder, const Codes& codes, const io::Sources& images,
                     const io::Path& home) {
  io::IdKind ids;
  ids.include(codes.ids);
  io::CodesWriter(folder / kOwnCodes, codes, ids).close(images, home);
}

}  // namespace

io::Path codes_of_folder(const io::Path& folder) {
  const io::Json summary = io::Json::parse(io::read_file(folder / "summary.json"), nullptr, false);
  for (const auto& [key, start] :
       {std::pair("codes_from_here", folder), {"codes", ""}, {"codes", folder / ".."}}) {
    if (summary.is_object() && summary.contains(key) && summary[key].is_string()) {
      const io::Path path = start / summary[key].get<std::string>();
      if (std::error_code unreachable; std::filesystem::is_regular_file(path, unreachable)) {
        return path;
      }
    }
  }
  fail("{}: the codes that made these classes were not found; `codes` names them", folder.string());
}

io::Table describe_classes(const Classes& classes, const Labels& labels) {
  const Classes::Fit& fit = classes.fitted();
  const Partition& partition = fit.partition;
  io::Table table =
      class_table(profile_clusters(partition.cluster, partition.count, labels), !labels.empty());
  if (partition.hierarchy) {
    table.insert(table.begin() + 2, {"path", partition.hierarchy->paths()});
  }
  return io::side_by_side(std::move(table), named_classes(partition, fit.traits));
}

Clustering clustering_of(const Classes& classes, const io::LabelTable& labels) {
  const Classes::Fit& fit = classes.fitted();
  const auto& centres = classes.classifier().centres;
  return {&fit.codes,       &labels, &fit.partition, centres ? &*centres : nullptr,
          fit.options.seed, {},      fit.traits};
}

ClassFolder::ClassFolder(const io::Destination& folder, const Codes& codes,
                         const ReportOptions& options, Observer observer)
    : observer_(std::move(observer)),
      ids_checksum_(checksum_of(codes.ids)),
      labels_path_(options.labels),
      labels_(options.labels.empty() ? io::LabelTable()
                                     : io::read_labels(options.labels, codes.ids, options.labels_id,
                                                       codes.image_crcs)),
      other_codes_(options.compare.empty()
                       ? std::nullopt
                       : std::optional(shared_galaxies(Codes::load(options.compare), codes))),
      illustrations_(options, observer_, codes, labels_),
      outputs_(plan_outputs(folder, illustrations_.inputs(), codes.path)) {}

ClassFolder::Summary ClassFolder::write(const Classes& classes) {
  const Classes::Fit& fit = classes.fitted();
  const auto& [codes, options, partition, device, traits, places] = fit;
  if (checksum_of(codes.ids) != ids_checksum_) {
    fail("the classes are of other galaxies than the folder was made for");
  }
  const ScopedThreads threads(options.compute.threads);
  const ClusterOptions how = options.resolved();
  const auto& [centres, hierarchy, provenance, sizes, atlas] = classes.classifier();
  const Labels& labels = labels_.labels;
  Summary result{describe_classes(classes, labels), {}};
  io::Json summary{
      {"codes", codes.path.string()},
      {"codes_from_here",
       codes.path.empty() ? kOwnCodes : io::way_from(outputs_.folder(), codes.path).string()},
      {"device", device.backend->name()},
      {"method", how.method->name},
      {"galaxies", codes.ids.size()},
      {"clusters", partition.count}};
  if (how.threshold) {
    summary["threshold"] = *how.threshold;
  }
  std::vector<Placement> rotated;
  if (centres && hierarchy && codes.rotated.rows() > 0 &&
      (!hierarchy->anchored || !codes.rotated_late.empty())) {
    std::vector<Traits> of_copies(codes.rotated_late.size());
    for (std::size_t i = 0; i < of_copies.size(); ++i) {
      of_copies[i][Trait::kLate] = static_cast<float>(codes.rotated_late[i]);
    }
    rotated = hierarchy->place(codes.rotated, of_copies);
    const double share = share_kept(partition, rotated);
    summary["kept_when_rotated"] = share;
    observer_.note("{:.1f}% of the galaxies keep their class when rotated", 100 * share);
  }
  if (centres && !hierarchy) {
    const double share = centres->assigned_back(codes.ids, codes.codes, partition.cluster);
    summary["assigned_back"] = share;
    observer_.note("assign would put {:.1f}% of these galaxies in their own class", 100 * share);
  }
  if (!labels.empty()) {
    const auto matched =
        std::ssize(labels) - std::count(labels.begin(), labels.end(), std::nullopt);
    observer_.note("the labels list {} of the {} galaxies", matched, labels.size());
    observer_.warn_of(labels_.notes);
    summary["labelled"] = matched;
    result.score = score_early_late(partition.cluster, partition.count, codes.ids, labels);
    if (result.score) {
      summary["early_late"] = as_json(*result.score);
    } else {
      observer_.note("no early/late accuracy: the labels need galaxies of both kinds");
    }
  }
  if (other_codes_) {
    const Stability::Trial other_run = compare_with(fit, *other_codes_, observer_);
    summary["other_run"] = {{"galaxies", other_run.galaxies},
                            {"top_split", other_run.top_split},
                            {"all_classes", other_run.all_classes}};
    observer_.note(
        "against the other codes, the adjusted Rand index is {:.2f} for the first split and {:.2f} "
        "for all classes",
        other_run.top_split, other_run.all_classes);
  }
  summary.update(io::as_json(provenance));

  Clustering clustering = clustering_of(classes, labels_);
  clustering.rotated_places = rotated;
  const io::Table table = io::side_by_side(result.classes, class_medians(clustering));
  illustrations_.make(classes, clustering, table);
  const io::FolderLock lock(outputs_.folder());
  // A table that the user names for these codes, and that no explorer has kept, is their own.
  const io::Path beside = outputs_.folder() / kLabelsName;
  if (std::error_code absent; !std::filesystem::equivalent(beside, labels_path_, absent) ||
                              io::LabelFile::has_journal(beside)) {
    keep_labels_with_their_images(beside, codes, observer_);
  }
  outputs_.write(
      [&](const io::Path& folder) {
        classes.write(folder / "tree.h5");
        const io::Table galaxies = classes.galaxies();
        for (const char* name : {"clusters.csv", "clusters.fits"}) {
          io::write_table_file(folder / name, "CLUSTERS", galaxies,
                               classes.classifier().provenance);
        }
        if (fit.codes.path.empty()) {
          write_own_codes(folder, fit.codes, illustrations_.sources(), outputs_.folder());
        }
        io::write_csv(folder / "classes.csv", table);
        io::write_json(folder / "summary.json", summary);
        illustrations_.write(folder, summary);
      },
      observer_);
  return result;
}

}  // namespace vqmorph
