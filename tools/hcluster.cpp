#include <limits>

#include "tools/command_line.hpp"

namespace vqmorph {
namespace {

void cluster(int count, const char* const* arguments) {
  CommandLine line("hcluster",
                   "Sorts galaxies into classes by the Hamming distances of their codes.",
                   "The folder for the results");
  line.app.footer(
      "Other commands, each with its own --help:\n"
      "  hcluster assign OUT CODES.fits -o TABLE\n"
      "  hcluster similar CODES.fits ID");
  HclusterOptions options;
  line.require(line.app.add_option("CODES", options.codes, "A codes.fits")->type_name(""));
  const CLI::Option* method = line.choice(
      "--method", options.method, {"divisive", "uneven", "ward", "average", "complete", "single"},
      "Top down, the paper's, or a linkage");
  line.number("--clusters", options.clusters, 1, std::numeric_limits<Index>::max(),
              "Cut the tree into exactly this many")
      ->default_str("");
  const CLI::Option* threshold = line.number("--threshold", options.threshold, 0, 1,
                                             "uneven: the drop in d_rot that a split must exceed");
  CLI::Option* labels =
      line.app
          .add_option("--labels", options.labels, "A table of known types, to score the classes")
          ->type_name("TABLE");
  line.app.add_option("--labels-id", options.labels_id, "Its column of ids, if not id, objid, ...")
      ->type_name("NAME")
      ->needs(labels);
  line.app
      .add_option("--images", options.images.inputs, "For the pictures; by default, as encoded")
      ->type_name("INPUT");
  CLI::Option* no_report =
      line.app.add_flag("--no-report", options.no_report, "Leave out report.html and its checks");
  line.app.add_option("--model", options.model, "For the report; by default, beside the codes")
      ->type_name("PATH")
      ->excludes(no_report);
  line.app
      .add_option("--plane", options.planes, "Two columns of the labels for the report to plot")
      ->type_name("X,Y")
      ->allow_extra_args(false)
      ->needs(labels)
      ->excludes(no_report);
  line.add_read_options(options.images);
  line.parse(count, arguments);

  if (!threshold->empty() && method->empty()) {
    options.method = "uneven";
  }
  if (!threshold->empty() && options.method != "uneven") {
    throw CLI::ValidationError("--threshold belongs to --method uneven");
  }
  if (options.method == "uneven" && options.clusters > 0) {
    throw CLI::ValidationError(
        "--method uneven chooses its own number of clusters; --clusters needs another method");
  }
  run_cluster(line.common, options);
}

void assign(int count, const char* const* arguments) {
  CommandLine line("hcluster assign", "Puts galaxies in the classes of an earlier run.",
                   "The table to write, ending in .csv or .fits");
  io::Path classes;
  io::Path codes;
  line.require(line.app.add_option("OUT", classes, "That run's folder")->type_name(""));
  line.require(line.app.add_option("CODES", codes, "Codes from the same model")->type_name(""));
  line.parse(count, arguments);
  if (!io::is_one_of(line.common.output.extension(), std::array{".csv", ".fits", ".fit"})) {
    throw CLI::ValidationError("--output must end in .csv or .fits");
  }
  run_assign(line.common, classes, codes);
}

void similar(int count, const char* const* arguments) {
  CommandLine line("hcluster similar", "Prints the galaxies nearest to one, as CSV.", "");
  io::Path codes;
  std::string id;
  Index wanted = 10;
  line.require(line.app.add_option("CODES", codes, "A codes.fits")->type_name(""));
  line.require(line.app.add_option("ID", id, "One of its galaxies")->type_name(""));
  line.number("-n", wanted, 1, 1'000'000, "How many");
  line.parse(count, arguments);
  run_similar(codes, id, wanted);
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) {
  return vqmorph::guarded_main("hcluster", [=] {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "assign") {
      vqmorph::assign(argc - 1, argv + 1);
    } else if (command == "similar") {
      vqmorph::similar(argc - 1, argv + 1);
    } else {
      vqmorph::cluster(argc, argv);
    }
  });
}
