#include <iostream>
#include <map>

#include "base/error.hpp"
#include "io/formats/csv.hpp"
#include "io/formats/fits_table.hpp"
#include "io/formats/text_table.hpp"
#include "io/images/input_files.hpp"
#include "io/results/outputs.hpp"
#include "io/tables/labels.hpp"
#include "tools/class_report.hpp"
#include "tools/device.hpp"
#include "tools/illustrations.hpp"
#include "tools/tree_file.hpp"

namespace vqmorph {
namespace {

Method method_for(const HclusterOptions& options, bool has_rotated) {
  if (options.method == "uneven" && !has_rotated) {
    fail(
        "{}: has no codes of rotated copies, which --method uneven needs; encode the images with "
        "vqtrain, or use another method",
        options.codes.string());
  }
  const std::map<std::string, Method> methods{
      {"divisive", Divisive()},         {"uneven", Uneven()},
      {"ward", Linkage::kWard},         {"average", Linkage::kAverage},
      {"complete", Linkage::kComplete}, {"single", Linkage::kSingle}};
  return methods.at(options.method);
}

/// The share of the galaxies whose rotated copies the hierarchy puts in the same class.
double kept_when_rotated(const Classes& classes, const CodeMatrix& rotated) {
  const std::vector<Placement> placed = classes.hierarchy.place(rotated);
  double same = 0;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    same += placed[i].cluster == classes.cluster[i] ? 1 : 0;
  }
  return same / static_cast<double>(placed.size());
}

/// A bar for each pass over the pairs of galaxies.
LinkObserver show_passes(const Console& console) {
  return [&console, bar = std::shared_ptr<Progress>(),
          pass = Index{0}](const LinkProgress& now) mutable {
    constexpr Index kSteps = 100;
    if (std::exchange(pass, now.pass) != now.pass) {
      bar.reset();
      bar = std::make_shared<Progress>(console, fmt::format("pass {}", pass), kSteps);
    }
    bar->update(kSteps * now.pairs_done / std::max<Index>(now.pairs, 1),
                fmt::format("{} clusters to merge", now.clusters));
  };
}

io::Outputs plan_outputs(const CommonOptions& common, const HclusterOptions& options) {
  if (std::filesystem::exists(common.output / "model.h5") ||
      std::filesystem::exists(common.output / "checkpoint.h5")) {
    fail("{} holds a run of vqtrain; choose another folder", common.output.string());
  }
  std::vector<io::Path> inputs = io::list_image_files(options.images.inputs);
  inputs.insert(inputs.end(), {options.codes, options.labels, options.images.catalogue});
  std::vector<io::Path> names = report_files();
  names.insert(names.end(), {"clusters.csv", "clusters.fits", "classes.csv", "tree.h5",
                             "overview.png", "summary.json"});
  return io::Outputs({.folder = common.output,
                      .names = names,
                      .patterns = {"montages/cluster_[0-9][0-9][0-9].png"},
                      .inputs = inputs,
                      .force = common.force});
}

}  // namespace

void run_cluster(const CommonOptions& common, const HclusterOptions& options) {
  const Console& console = common.console;
  const io::Outputs outputs = plan_outputs(common, options);
  const io::CodesReader reader(options.codes);
  const std::string& method = options.method;
  const ClusterOptions how{method_for(options, reader.has_rotated()),
                           options.clusters,
                           options.threshold,
                           {show_passes(console)}};
  const bool divisive = std::holds_alternative<Divisive>(how.method);
  require_feasible(reader.rows(), how);
  const io::CodesFile codes = reader.read_all();
  const io::LabelTable catalogued =
      options.labels.empty() ? io::LabelTable()
                             : io::read_labels(options.labels, codes.ids, options.labels_id);
  const Labels& labels = catalogued.labels;
  Illustrations illustrations(options, console, codes, catalogued);
  // The divisive method takes linear time on the host, and has no use for a GPU.
  CommonOptions where = common;
  where.device = divisive ? "cpu" : common.device;
  const ChosenDevice device(where, [&](Backend& gpu) { check_against_cpu(gpu, codes.codes); });
  if (!divisive) {
    device.announce(console);
  }

  console.note(fmt::format("clustering {} galaxies by the {} method", codes.ids.size(), method));
  const Classes classes = classify(device.backend(), codes.ids, codes.codes, codes.rotated, how);
  if (std::holds_alternative<Linkage>(how.method) && options.clusters == 0) {
    console.note(fmt::format("cut at the widest gap between merges: {} clusters (see --clusters)",
                             classes.count));
  }

  io::Table members{io::id_column(codes.ids), {"cluster", classes.cluster}};
  io::Table table =
      class_table(profile_clusters(classes.cluster, classes.count, labels), !labels.empty());
  if (divisive) {
    members.push_back({"confidence", classes.confidence});
    table.insert(table.begin() + 2, {"path", classes.hierarchy.paths()});
  }
  const io::Table catalogue = io::side_by_side(members, codes.measurements);
  std::string printed = io::format_table(table, 2);
  const io::Provenance provenance{
      as_ascii({{"method", method},
                {"clusters", options.clusters > 0 ? Json(options.clusters) : Json()},
                {"threshold", method == "uneven" ? Json(options.threshold) : Json()},
                {"codes", as_json(codes.provenance)["options"]}}),
      common.seed.value_or(0), codes.provenance.model_checksum};
  Json summary{{"codes", options.codes.string()},
               {"device", device.backend().name()},
               {"method", method},
               {"galaxies", codes.ids.size()},
               {"clusters", classes.count}};
  if (std::holds_alternative<Uneven>(how.method)) {
    summary["threshold"] = options.threshold;
  }
  const std::optional<Centres> centres = Centres::of(codes.codes, classes.cluster, classes.count);
  if (centres && divisive && codes.rotated.rows() > 0) {
    const double share = kept_when_rotated(classes, codes.rotated);
    summary["kept_when_rotated"] = share;
    console.note(fmt::format("{:.1f}% of the galaxies keep their class when rotated", 100 * share));
  }
  if (centres && !divisive) {
    const double share = centres->assigned_back(codes.ids, codes.codes, classes.cluster);
    summary["assigned_back"] = share;
    console.note(fmt::format(
        "hcluster assign would put {:.1f}% of these galaxies in their own class", 100 * share));
  }
  if (!labels.empty()) {
    const auto matched =
        std::ssize(labels) - std::count(labels.begin(), labels.end(), std::nullopt);
    console.note(fmt::format("the labels list {} of the {} galaxies", matched, labels.size()));
    summary["labelled"] = matched;
    if (const auto score = score_early_late(classes.cluster, classes.count, codes.ids, labels)) {
      summary["early_late"] = as_json(*score);
      printed += format_score(*score);
    } else {
      console.note("no early/late accuracy: the labels need galaxies of both kinds");
    }
  }

  summary.update(as_json(provenance));

  const Clustering clustering{&codes, &catalogued, &classes, centres ? &*centres : nullptr,
                              provenance.seed};
  table = io::side_by_side(std::move(table), class_medians(clustering));
  illustrations.make(device.backend(), clustering, how, table);

  outputs.write([&](const io::Path& folder) {
    io::write_csv(folder / "clusters.csv", catalogue);
    io::FitsFile fits = io::FitsFile::create(folder / "clusters.fits");
    io::write_table(fits, "CLUSTERS", catalogue);
    fits.record(provenance);
    fits.close();
    io::write_csv(folder / "classes.csv", table);
    write_tree(folder / "tree.h5", method, classes, members, provenance, centres);
    write_json(folder / "summary.json", summary);
    illustrations.write(folder, summary);
  });
  if (!console.quiet) {
    std::cout << printed << std::flush;
  }
  console.note(fmt::format("{} clusters; the results are in {}{}", classes.count,
                           common.output.string(),
                           options.no_report ? "" : ", and report.html there shows them"));
}

}  // namespace vqmorph
