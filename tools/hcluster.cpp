#include <limits>

#include "tools/command_line.hpp"

namespace vqmorph {
namespace {

void cluster(int count, const char* const* arguments) {
  CommandLine line("hcluster",
                   "Sorts galaxies into classes by the Hamming distances of their codes.",
                   "The folder for the results");
  HclusterOptions options;
  line.require(line.app.add_option("CODES", options.codes, "A codes.fits")->type_name(""));
  line.choice("--method", options.method, {"uneven", "ward", "average", "complete", "single"},
              "By default uneven, or ward with --clusters");
  line.number("--clusters", options.clusters, 1, std::numeric_limits<Index>::max(),
              "Cut the tree into exactly this many")
      ->default_str("");
  const CLI::Option* threshold = line.number("--threshold", options.threshold, 0, 1,
                                             "uneven: the drop in d_rot that a split must exceed");
  line.app.add_option("--labels", options.labels, "A table of known types, to score the classes")
      ->type_name("TABLE");
  line.app
      .add_option("--images", options.images.inputs, "For the montages; by default, as encoded")
      ->type_name("INPUT");
  line.add_read_options(options.images.options);
  line.parse(count, arguments);

  if (!threshold->empty() && options.method.empty()) {
    options.method = "uneven";
  }
  if (!threshold->empty() && options.method != "uneven") {
    throw CLI::ValidationError("--threshold belongs to --method uneven");
  }
  if (options.method == "uneven" && options.clusters > 0) {
    throw CLI::ValidationError(
        "--method uneven chooses its own number of clusters; --clusters needs --method ward");
  }
  run_cluster(line.common, options);
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) {
  return vqmorph::guarded_main("hcluster", [=] { vqmorph::cluster(argc, argv); });
}
