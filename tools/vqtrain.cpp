#include <string_view>

#include "io/formats/text_table.hpp"
#include "pipeline/distributed/jobs.hpp"
#include "pipeline/recipes/recipe_check.hpp"
#include "pipeline/redshift.hpp"
#include "pipeline/run_folder.hpp"
#include "pipeline/stamp_files.hpp"
#include "pipeline/teaching.hpp"
#include "tools/commands.hpp"
#include "tools/recipe_options.hpp"

namespace vqmorph {
namespace {

void add_inputs(CommandLine& line, io::Sources& sources) {
  line.require(line.app
                   .add_option("INPUT", sources.inputs,
                               "FITS, HDF5, PNG or JPEG files, folders of them, or @LIST of paths")
                   ->type_name(""));
  line.app.add_option("--psf", sources.psf, "The PSF's image: one, or one for each galaxy")
      ->type_name("FILE");
}

void add_measuring(CommandLine& line, Measuring& measuring) {
  CLI::Option* off =
      line.app.add_flag("--no-measure", measuring.off, "Leave out the structural measurements");
  line.app.add_flag("--bulge-disc", measuring.bulge_disc, "Also fit a bulge and a disc")
      ->excludes(off);
}

std::string format_profile(const StepProfile& profile) {
  return fmt::format("{}{} operations a step, {}\n",
                     io::format_table(profile_table(profile.layers), 3), profile.operations,
                     profile.launches ? fmt::format("in {} kernel launches", *profile.launches)
                                      : "with no kernel launches on the CPU");
}

void train(int count, const char* const* arguments) {
  CommandLine line("vqtrain", "Trains a VQ-VAE on galaxy images, then encodes them.",
                   "The folder for the model and the codes");
  line.app.footer(
      "Other commands, each with its own --help:\n"
      "  vqtrain encode MODEL INPUT... -o CODES.fits\n"
      "  vqtrain prepare INPUT... -o STAMPS.h5\n"
      "  vqtrain recipe NAME\n"
      "  vqtrain redshift INPUT... --from Z --to Z -o STAMPS.h5\n"
      "  vqtrain simulate -n N -o STAMPS.h5\n"
      "  vqtrain teach -o MODEL.h5");
  io::Sources sources;
  RunOptions options;
  bool profile = false;
  bool resume = false;
  add_inputs(line, sources);
  line.app.add_flag("--profile", profile, "Also time each layer of a step");
  line.app.add_flag("--resume", resume, "Go on from the folder's checkpoint, if it has one");
  line.number("--checkpoint-every", options.checkpoint_seconds, 0, 1e9,
              "Seconds between checkpoints");
  line.number("--sample", options.fit.sample, 1, INT32_MAX,
              "Train on a random sample of at most this many")
      ->default_str("what the steps need");
  line.app.add_option("--start", options.fit.start, "A taught model to start from")
      ->type_name("MODEL")
      ->default_str(kBuiltin);
  add_measuring(line, options.fit.measuring);
  line.add_kernel_option();
  RecipeOptions recipe_options(line, true);  // NOLINT(misc-const-correctness): parsing fills it.
  line.add_read_options(sources);
  line.parse(count, arguments);

  options.fit.compute = line.compute;
  if (profile) {
    options.on_profile = [&](const StepProfile& times) {
      line.console.print(format_profile(times));
    };
  }
  RunFolder folder(line.destination, resume);
  const Recipe recipe =
      recipe_options.recipe(folder.earlier_recipe().value_or(usual_recipe_for(sources)));
  folder.run(ImageSource(sources), recipe, options, line.console.observer());
}

void encode(int count, const char* const* arguments) {
  CommandLine line("vqtrain encode", "Encodes galaxies with a model and its own preprocessing.",
                   "The FITS table of codes");
  io::Path path;
  io::Sources sources;
  EncodeOptions options;
  line.require(line.app.add_option("MODEL", path, "builtin, a model.h5, or its run's folder")
                   ->type_name(""));
  add_inputs(line, sources);
  line.app.get_option("--seed")->default_str("the model's");
  add_measuring(line, options.measuring);
  line.app.add_flag("--rotated", options.rotated, "Also encode a rotated copy of each galaxy");
  line.add_kernel_option();
  line.add_read_options(sources);
  line.parse(count, arguments);

  options.compute = line.compute;
  options.seed = line.seed;
  const std::unique_ptr<Ranks> ranks = line.ranks();
  std::unique_ptr<Model> model;
  ranks->collective([&] { model = std::make_unique<Model>(Model::load(path)); });
  encode_to_file(*model, sources, options, line.destination, *ranks, line.console.observer());
}

void prepare(int count, const char* const* arguments) {
  CommandLine line("vqtrain prepare", "Writes the stamps that the network would see.",
                   "The HDF5 file of stamps");
  io::Sources sources;
  add_inputs(line, sources);
  RecipeOptions recipe_options(line, false);  // NOLINT(misc-const-correctness): parsing fills it.
  line.add_read_options(sources);
  line.parse(count, arguments);
  const Recipe recipe = recipe_options.recipe(usual_recipe_for(sources));
  write_prepared(ImageSource(sources), recipe, line.destination, line.console.observer());
}

void print_recipe(int count, const char* const* arguments) {
  CommandLine line("vqtrain recipe", "Prints a recipe as YAML, which --recipe takes.", "");
  std::string name;
  bool check = false;
  line.require(line.app
                   .add_option("NAME", name,
                               "A built-in recipe, a YAML file, a model.h5 or its run's folder")
                   ->type_name(""));
  line.app.add_flag("--check", check, "Instead, list its layers and check their gradients");
  line.parse(count, arguments);
  if (!check) {
    std::cout << recipe_as_yaml(name);
    return;
  }
  const auto [layers, wrong] = check_recipe(recipe_of(name));
  line.console.print(io::format_table(layers, 3));
  if (!wrong.empty()) {
    fail("the gradients of {} differ from finite differences", fmt::join(wrong, ", "));
  }
}

void move_away(int count, const char* const* arguments) {
  CommandLine line("vqtrain redshift", "Shows galaxies as they would look from further away.",
                   "The HDF5 file of images");
  io::Sources sources;
  RedshiftOptions options;
  std::string from;
  add_inputs(line, sources);
  line.require(
      line.app.add_option("--from", from, "Their redshift, or the catalogue's column of it")
          ->type_name("Z"));
  const auto number = [&](const char* name, double& value, double high, const char* help) {
    return line.number(name, value, 0, high, help)->default_str("");
  };
  line.require(number("--to", options.to, kMaxRedshift, "The new redshift")->type_name("Z"));
  number("--to-seeing", options.to_seeing, 30, "The new FWHM in the new pixels; by default as now");
  number("--to-pixel-scale", options.to_pixel_scale, 1e3, "Arcseconds in a new pixel; likewise");
  number("--to-noise", options.to_noise, 1e30, "Of a new pixel, in the images' unit; likewise");
  line.number("--evolution", options.evolution, -5, 5, "Magnitudes brighter for each unit of z");
  line.add_read_options(sources);
  line.parse(count, arguments);
  options.seed = line.seed.value_or(0);
  options.from = io::parse_number<double>(from).value_or(0);
  if (!io::parse_number<double>(from) && sources.catalogue.empty()) {
    fail<InvalidOption>("`from` is {}, and must be a number or a column of the `catalogue`", from);
  }
  sources.options.keep = io::parse_number<double>(from) ? "" : from;
  write_redshifted(ImageSource(sources), options, line.destination, line.console.observer());
}

void simulate(int count, const char* const* arguments) {
  CommandLine line("vqtrain simulate", "Simulates galaxies of known type.",
                   "The HDF5 file of stamps; the types go in a .csv beside it");
  Index galaxies = 2000;
  line.number("-n", galaxies, 1, 100'000'000, "How many");
  line.parse(count, arguments);
  write_simulated(galaxies, line.seed.value_or(0), line.destination, line.console.observer());
}

void teach_model(int count, const char* const* arguments) {
  CommandLine line("vqtrain teach", "Makes a model from simulations alone, as builtin was made.",
                   "The model's file");
  TeachOptions options;
  line.number("-n", options.galaxies, 100, INT32_MAX, "Galaxies to simulate");
  line.number("--steps", options.steps, 1, 1'000'000, "Batches to teach");
  line.number("--width", options.backbone_width, 1, kMaxBackboneWidth,
              "Channels of the backbone's first layer")
      ->default_str("the recipe's");
  RecipeChanges changes;
  line.app.add_option("--recipe", changes.name, "A YAML file with a backbone of your own")
      ->type_name("NAME")
      ->default_str(default_recipe().name);
  line.app.add_flag("--resume", options.resume,
                    "Go on from the checkpoint beside the model, if there is one");
  line.number("--checkpoint-every", options.checkpointing.seconds, 0, 1e9,
              "Seconds between checkpoints");
  line.add_kernel_option();
  line.parse(count, arguments);
  options.seed = line.seed.value_or(0);
  options.compute = line.compute;
  options.recipe = changes.applied_to(options.recipe);
  const Observer observer = line.console.observer();
  const io::Path& path = line.destination.path;
  const io::Path& checkpoint = options.checkpointing.path = path.string() + ".checkpoint";
  const bool unfinished = std::filesystem::exists(checkpoint);
  if (unfinished && !options.resume && !line.destination.force) {
    fail("{} is of an unfinished teaching; `resume` continues it, and `force` starts again",
         checkpoint.string());
  }
  const io::Outputs output = io::Outputs::one_file(path, {}, line.destination.force);
  const Model model = teach(options, observer);
  output.write(
      [&](const io::Path& folder) { io::write_model(folder / path.filename(), model.file()); },
      observer);
  std::filesystem::remove(checkpoint);
  observer.note("wrote the model to {}", path.string());
}

}  // namespace

int vqtrain_main(int count, const char* const* arguments) {
  return guarded_main("vqtrain", [=] {
    const std::string_view command = count > 1 ? arguments[1] : "";
    if (command == "encode") {
      encode(count - 1, arguments + 1);
    } else if (command == "prepare") {
      prepare(count - 1, arguments + 1);
    } else if (command == "recipe") {
      print_recipe(count - 1, arguments + 1);
    } else if (command == "redshift") {
      move_away(count - 1, arguments + 1);
    } else if (command == "simulate") {
      simulate(count - 1, arguments + 1);
    } else if (command == "teach") {
      teach_model(count - 1, arguments + 1);
    } else {
      train(count, arguments);
    }
  });
}

}  // namespace vqmorph
