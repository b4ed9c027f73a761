#include <string_view>

#include "kernels/operations.hpp"
#include "tools/ablation.hpp"
#include "tools/checkpoint.hpp"
#include "tools/command_line.hpp"

namespace vqmorph {
namespace {

void add_inputs(CommandLine& line, io::Sources& sources) {
  line.require(line.app
                   .add_option("INPUT", sources.inputs,
                               "FITS, HDF5, PNG or JPEG files, folders of them, or @LIST of paths")
                   ->type_name(""));
}

void add_recipe(CommandLine& line, Preprocessing& preprocessing) {
  preprocessing.recipe = kContrastRecipe;
  line.choice("--recipe", preprocessing.recipe, {kContrastRecipe, kPaperRecipe},
              "Ours, or that of Cheng et al. 2021");
}

void add_measuring(CommandLine& line, Measuring& measuring) {
  CLI::Option* off =
      line.app.add_flag("--no-measure", measuring.off, "Leave out the structural measurements");
  line.number("--seeing", measuring.seeing, 0, 1000, "FWHM in pixels, for the Sersic fit")
      ->excludes(off);
}

void add_clip(CommandLine& line, Preprocessing& preprocessing) {
  line.heading("Only with --recipe paper");
  line.number("--clip-sigma", preprocessing.clip_sigma, 0, 100,
              "Pixels under this many sigma of the sky become 0");
}

void add_network(CommandLine& line, NetworkConfig& network) {
  line.heading("Network (the paper's default in brackets)");
  line.number("--width", network.width, 2, kMaxWidth, "Channels of the hidden layers (128)");
  line.number("--codebook", network.codebook, 2, kMaxCodebook, "Vectors in the codebook");
  line.number("--code-dim", network.code_dim, 1, kMaxWidth, "Numbers in each vector (64)");
}

void add_training(CommandLine& line, TrainConfig& training) {
  line.heading("Training");
  line.number("--steps", training.steps, 1, 10'000'000, "Batches to train on (6000)");
  line.number("--batch", training.batch, kMinBatch, kMaxBatch, "Galaxies in a batch (32)");
  line.number("--learning-rate", training.learning_rate, 0, 1e38, "Of Adam (0.0003; cae 0.001)");
  line.number("--validation", training.validation, 0, 0.9, "Fraction of galaxies held out");
  line.number("--commitment", training.commitment, 0, 1e6, "Weight of the commitment loss");
  CLI::Option* ema =
      line.app.add_flag("--ema", training.ema, "Learn the codebook by moving averages, not Adam");
  line.number("--ema-decay", training.ema_decay, 0, 0.99999, "Of those averages")->needs(ema);
}

void add_paper_options(CommandLine& line, TrainOptions& options) {
  TrainConfig& training = options.training;
  add_clip(line, options.preprocessing);
  line.number("--residual-width", options.network.residual_width, 1, kMaxWidth,
              "Channels inside a residual block");
  line.number("--residual-blocks", options.network.residual_blocks, 0, kMaxResidualBlocks,
              "Blocks in each residual stack");
  line.number("--lambda", training.lambda, 0, 1e6, "Weight of the silhouette penalty")
      ->default_str(fmt::format("{}", TrainConfig().lambda));
  line.number("--silhouette-start", training.silhouette_start, 0, 10'000'000,
              "Steps before the penalty applies");
  CLI::Option* gradient = line.app.add_flag("--silhouette-gradient", training.silhouette_gradient,
                                            "Let the penalty move the weights too");
  line.number("--temperature", training.temperature, 1e-6, 1e6, "Of that gradient's soft codes")
      ->needs(gradient);
}

void refuse(const CommandLine& line, std::initializer_list<const char*> names, const char* why) {
  for (const char* name : names) {
    if (line.app.count(name) > 0) {
      throw CLI::ValidationError(fmt::format("{} {}", name, why));
    }
  }
}

void choose_cae(const CommandLine& line, TrainOptions& options) {
  refuse(line,
         {"--residual-width", "--residual-blocks", "--codebook", "--code-dim", "--commitment",
          "--ema", "--lambda", "--silhouette-start", "--silhouette-gradient"},
         "does not apply to --model cae");
  if (line.app.count("--recipe") > 0 && options.preprocessing.recipe != kPaperRecipe) {
    throw CLI::ValidationError("--model cae needs --recipe paper");
  }
  options.preprocessing.recipe = kPaperRecipe;
  options.network.model = ModelKind::kCae;
  options.training.lambda = 0;
}

void choose_contrast(const CommandLine& line, const std::vector<std::string>& without,
                     TrainOptions& options) {
  refuse(line,
         {"--clip-sigma", "--residual-width", "--residual-blocks", "--lambda", "--silhouette-start",
          "--silhouette-gradient"},
         "needs --recipe paper");
  if (2 * options.training.batch > kMaxBatch) {
    throw CLI::ValidationError(
        fmt::format("--batch is at most {} in this recipe, which draws two views of each galaxy",
                    kMaxBatch / 2));
  }
  options.fit_batch = line.app.count("--batch") == 0;
  for (const std::string& ingredient : without) {
    ablations().at(ingredient)(options);
  }
}

void train(int count, const char* const* arguments) {
  CommandLine line("vqtrain", "Trains a VQ-VAE on galaxy images, then encodes them.",
                   "The folder for the model and the codes");
  line.app.footer(
      "Other commands, each with its own --help:\n"
      "  vqtrain encode MODEL INPUT... -o CODES.fits\n"
      "  vqtrain prepare INPUT... -o STAMPS.h5\n"
      "  vqtrain simulate -n N -o STAMPS.h5");
  TrainOptions options;
  options.network = kContrastNetwork;
  options.training = kContrastTraining;
  std::string model = "vqvae";
  std::vector<std::string> without;
  add_inputs(line, options.sources);
  add_recipe(line, options.preprocessing);
  line.choice("--model", model, {"vqvae", "cae"}, "cae: the paper's baseline, which has no codes");
  line.choice("--precision", options.precision, {"auto", "fp32"},
              "auto: train on 16-bit activations where they are faster");
  line.app.add_flag("--profile", options.profile, "Also time each layer of a step");
  line.app.add_flag("--resume", options.resume,
                    "Go on from the folder's checkpoint, if it has one");
  line.number("--checkpoint-every", options.checkpoint_seconds, 0, 1e9,
              "Seconds between checkpoints");
  add_measuring(line, options.measuring);
  add_network(line, options.network);
  add_training(line, options.training);
  line.number("--sample", options.sample, 1, INT32_MAX,
              "Train on a random sample of at most this many")
      ->default_str("what fits");
  line.app.add_option("--without", without, "Ingredients of the contrast recipe to leave out")
      ->check(CLI::IsMember(ablations()))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("");
  add_paper_options(line, options);
  line.add_read_options(options.sources);
  line.parse(count, arguments);
  // With --force, a finished run is no guide: it is there to be replaced.
  const bool guided =
      options.resume &&
      (!line.common.force || std::filesystem::exists(line.common.output / kCheckpointName));
  const auto earlier = guided ? settings_of_run(line.common.output) : std::nullopt;
  if (earlier) {
    // The same options again, over those that the run began with.
    options.preprocessing = earlier->preprocessing;
    options.network = earlier->network;
    options.training = earlier->training;
    options.precision = earlier->precision;
    model = earlier->network.quantised() ? "vqvae" : "cae";
    line.parse(count, arguments);
  } else if (options.preprocessing.recipe == kPaperRecipe || model == "cae") {
    // The same options again, over the other recipe's defaults.
    options.network = {};
    options.training = {.learning_rate =
                            model == "cae" ? kCaeLearningRate : TrainConfig().learning_rate};
    line.parse(count, arguments);
  }
  if (options.preprocessing.recipe == kPaperRecipe || model == "cae") {
    refuse(line, {"--without"}, "belongs to the contrast recipe");
  } else {
    choose_contrast(line, without, options);
  }
  if (options.training.steps * options.training.batch > kMaxDraws) {
    throw CLI::ValidationError(fmt::format("--steps x --batch is over the limit of {}", kMaxDraws));
  }
  if (model == "cae") {
    choose_cae(line, options);
  }
  options.training.seed = line.common.seed.value_or(options.training.seed);
  run_train(line.common, options);
}

void encode(int count, const char* const* arguments) {
  CommandLine line("vqtrain encode", "Encodes galaxies with a model and its own preprocessing.",
                   "The FITS table of codes");
  EncodeOptions options;
  line.require(line.app.add_option("MODEL", options.model, "A model.h5")->type_name(""));
  add_inputs(line, options.sources);
  std::string precision = "auto";
  line.choice("--precision", precision, {"auto", "fp32"}, "Either encodes in fp32");
  line.app.get_option("--seed")->default_str("the model's");
  add_measuring(line, options.measuring);
  line.add_read_options(options.sources);
  line.parse(count, arguments);
  run_encode(line.common, options);
}

void prepare(int count, const char* const* arguments) {
  CommandLine line("vqtrain prepare", "Writes the stamps that the network would see.",
                   "The HDF5 file of stamps");
  io::Sources sources;
  Preprocessing preprocessing;
  add_inputs(line, sources);
  add_recipe(line, preprocessing);
  add_clip(line, preprocessing);
  line.add_read_options(sources);
  line.parse(count, arguments);
  if (preprocessing.recipe != kPaperRecipe) {
    refuse(line, {"--clip-sigma"}, "needs --recipe paper");
  }
  run_prepare(line.common, sources, preprocessing);
}

void simulate(int count, const char* const* arguments) {
  CommandLine line("vqtrain simulate", "Simulates galaxies of known type.",
                   "The HDF5 file of stamps; the types go in a .csv beside it");
  Index galaxies = 2000;
  line.number("-n", galaxies, 1, 100'000'000, "How many");
  line.parse(count, arguments);
  run_simulate(line.common, galaxies);
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) {
  return vqmorph::guarded_main("vqtrain", [=] {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "encode") {
      vqmorph::encode(argc - 1, argv + 1);
    } else if (command == "prepare") {
      vqmorph::prepare(argc - 1, argv + 1);
    } else if (command == "simulate") {
      vqmorph::simulate(argc - 1, argv + 1);
    } else {
      vqmorph::train(argc, argv);
    }
  });
}
