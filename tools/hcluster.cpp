#include <limits>

#include "cluster/uneven.hpp"
#include "io/formats/text_table.hpp"
#include "pipeline/class_folder.hpp"
#include "pipeline/distributed/jobs.hpp"
#include "report/class_table.hpp"
#include "tools/command_line.hpp"
#include "tools/commands.hpp"
#include "tools/exploring_commands.hpp"

namespace vqmorph {
namespace {

void cluster(int count, const char* const* arguments, const Layout& layout) {
  CommandLine line("hcluster",
                   "Sorts galaxies into classes by the Hamming distances of their codes.",
                   "The folder for the results");
  line.app.footer(
      "Other commands, each with its own --help:\n"
      "  hcluster assign OUT CODES.fits -o TABLE\n"
      "  hcluster similar CODES.fits ID...\n"
      "  hcluster label CODES.fits --labels TABLE --column NAME -o TABLE\n"
      "  hcluster fractions CODES.fits -o TABLE\n"
      "  hcluster explore OUT");
  io::Path path;
  io::Path model;
  bool without_page = false;
  ClassOptions options;
  ReportOptions report;
  std::vector<std::string> methods;
  for (const ClusterMethod& method : cluster_methods()) {
    methods.emplace_back(method.name);
  }
  line.require(
      line.app.add_option("CODES", path, "A codes.fits, or its run's folder")->type_name(""));
  line.choice("--method", options.method, methods, "Top down, the paper's, or a linkage")
      ->default_str(methods.front());
  line.number("--clusters", options.clusters, 1, std::numeric_limits<Index>::max(),
              "Cut the tree into exactly this many")
      ->default_str("");
  double threshold = kUnevenThreshold;
  const CLI::Option* threshold_given = line.number(
      "--threshold", threshold, 0, 1, "uneven: the drop in d_rot that a split must exceed");
  CLI::Option* labels =
      line.app
          .add_option("--labels", report.labels, "A table of known types, to score the classes")
          ->type_name("TABLE");
  line.app.add_option("--labels-id", report.labels_id, "Its column of ids, if not id, objid, ...")
      ->type_name("NAME")
      ->needs(labels);
  line.app
      .add_option("--images", report.image_files.inputs, "For the pictures; by default, as encoded")
      ->type_name("INPUT");
  line.app
      .add_option("--compare", report.compare, "Another run's codes, to see how far classes change")
      ->type_name("CODES");
  CLI::Option* no_report =
      line.app.add_flag("--no-report", without_page, "Leave out report.html and its checks");
  line.app.add_option("--model", model, "For the report; by default, beside the codes")
      ->type_name("PATH")
      ->excludes(no_report);
  line.app.add_option("--plane", report.planes, "Two columns of the labels for the report to plot")
      ->type_name("X,Y")
      ->allow_extra_args(false)
      ->needs(labels)
      ->excludes(no_report);
  line.add_kernel_option();
  line.add_read_options(report.image_files);
  line.parse(count, arguments);

  options.threshold = threshold_given->empty() ? std::nullopt : std::optional(threshold);
  options.seed = line.seed.value_or(0);
  options.compute = line.compute;
  const ClusterOptions how = options.resolved();
  require_feasible(io::CodesReader(path).rows(), how);  // Before a table that is too long is read.
  report.page = !without_page;
  report.spell_options = with_flags;
  report.layout = layout;
  if (!model.empty()) {
    report.model = Model::load(model);
  }
  Codes codes = Codes::load(path);
  const Observer observer = line.console.observer();
  ClassFolder folder(line.destination, codes, report, observer);
  const auto [classes, score] = folder.write(Classes::fit(std::move(codes), options, observer));
  line.console.print(io::format_table(classes, 3) + (score ? format_score(*score) : ""));
  observer.note("{} clusters; the results are in {}{}", classes.front().size(),
                line.destination.path.string(),
                report.page ? ", and report.html there shows them" : "");
}

void assign(int count, const char* const* arguments) {
  CommandLine line("hcluster assign", "Puts galaxies in the classes of an earlier run.",
                   "The table to write, ending in .csv or .fits");
  io::Path classes;
  io::Path codes;
  line.require(line.app.add_option("OUT", classes, "That run's folder")->type_name(""));
  line.require(line.app.add_option("CODES", codes, "Codes from the same model")->type_name(""));
  line.parse(count, arguments);
  const std::unique_ptr<Ranks> ranks = line.ranks();
  assign_to_file(classes, codes, line.compute.threads, line.destination, *ranks,
                 line.console.observer());
}

}  // namespace

int hcluster_main(int count, const char* const* arguments, const Layout& layout) {
  return guarded_main("hcluster", [&] {
    const std::string_view command = count > 1 ? arguments[1] : "";
    if (command == "assign") {
      assign(count - 1, arguments + 1);
    } else if (command == "similar") {
      similar_command(count - 1, arguments + 1);
    } else if (command == "label") {
      label_command(count - 1, arguments + 1);
    } else if (command == "fractions") {
      fractions_command(count - 1, arguments + 1);
    } else if (command == "explore") {
      explore_command(count - 1, arguments + 1, layout);
    } else {
      cluster(count, arguments, layout);
    }
  });
}

}  // namespace vqmorph
