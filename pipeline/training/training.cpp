#include "pipeline/training/training.hpp"

#include <omp.h>

#include "base/memory.hpp"
#include "base/random.hpp"
#include "io/results/checksum.hpp"
#include "pipeline/encoding/codes_builder.hpp"
#include "pipeline/encoding/preparing_check.hpp"
#include "pipeline/encoding/skipping.hpp"
#include "vq/self_check.hpp"
#include "vq/whitening.hpp"

namespace vqmorph {
namespace {

/// The stamps stay in the memory of the host and of the device, and may take half of either.
Index stamps_in_half_of(double bytes, StampShape shape) {
  return static_cast<Index>(bytes / 2 / static_cast<double>(shape.count() * sizeof(float)));
}

Dtype type_for(const Backend& backend, const Recipe& recipe) {
  return recipe.precision == "fp32" ? Dtype::kF32 : backend.fastest_type();
}

std::string checksum_of(const Galaxies& galaxies) {
  io::Checksum sum;
  for (const std::string& id : galaxies.ids) {
    sum.add(id);
  }
  return sum.add(galaxies.stamps).text();
}

/// Prepared stamps pass on the band and the box that they were made with.
io::ReadOptions reading_of(const Galaxies& galaxies, const io::ReadOptions& given) {
  try {
    return galaxies.prepared_by.empty() ? stored_options(given)
                                        : stored_options(io::read_options_from(
                                              io::Json::parse(galaxies.prepared_by).at("reading")));
  } catch (const io::Json::exception&) {
    fail("the prepared stamps' record of their options is damaged");
  }
}

/// What a model's taught parts were taught as, and with what stamps and views.
Json taught_keys(const Recipe& recipe) {
  const Json all = as_json(recipe);
  Json keys{{"preprocessing", all["preprocessing"]}};
  for (const char* key : {"view_side", "optics", "numbers", "outputs", "backbone_width"}) {
    if (all["network"].contains(key)) {
      keys["network"][key] = all["network"][key];
    }
  }
  for (const char* part : kTaughtParts) {
    keys["network"][part] = all["network"].value(part, Json());
  }
  return keys;
}

/// A recipe that has the default's taught parts takes those of any model. One with its own needs a
/// model that was taught with them.
void take_taught_keys(Recipe& recipe, const Recipe& taught, const std::string& name) {
  const Json ours = taught_keys(recipe);
  const std::string changes = io::differences(taught_keys(taught), ours);
  if (!changes.empty() && !io::differences(taught_keys(default_recipe()), ours).empty()) {
    fail(
        "{} was not taught with this recipe's backbone: it has {}; teach the recipe, and give that "
        "model as `start`",
        name, changes);
  }
  recipe.network.numbers.clear();
  recipe.apply(taught_keys(taught));
  recipe.validate();
}

}  // namespace

Index useful_sample(const Recipe& recipe) {
  constexpr Index kLeast = 20'000;
  const auto seen = static_cast<double>(recipe.schedule.steps * recipe.schedule.batch);
  return std::max<Index>(std::llround(seen / (1 - recipe.selection.validation)), kLeast);
}

Training::Training(const ImageSource& images, Recipe recipe, const FitOptions& options,
                   Observer observer, bool to_encode, const RunIdentity* earlier)
    : images_(&images),
      options_(options),
      observer_(std::move(observer)),
      threads_(options.compute.threads == 0 && earlier != nullptr ? earlier->threads
                                                                  : options.compute.threads) {
  recipe = with_bands_of(images, std::move(recipe));
  if (options.sample < 0) {
    fail<InvalidOption>("`sample` is {}, and cannot be under 1", options.sample);
  }
  take_taught_parts(recipe, earlier);
  require_memory(Outline(recipe.network, recipe).bytes / 2, "a step of training");
  const Extras extras = extras_for_codes(recipe.seed, options.measuring);
  choose_device(recipe);
  const StampShape shape = recipe.network.stamp;
  const Index usual =
      earlier != nullptr
          ? earlier->sample
          : std::min(useful_sample(recipe),
                     stamps_in_half_of(std::min(memory_limit(), device_.backend->memory()), shape));
  const Index size = options.sample > 0 ? options.sample : usual;
  // The rotated copies double the memory.
  sample_ = load_sample(images, recipe,
                        {size, hash_combine(recipe.seed, "sample"), extras,
                         to_encode ? stamps_in_half_of(memory_limit(), shape) / 2 : 0},
                        observer_);
  name_skipped(observer_, sample_.skipped);
  if (const Index fits = batch_that_fits(sample_.size(), recipe);
      recipe.schedule.shrink_batch && fits < recipe.schedule.batch) {
    recipe.schedule.batch = fits;
    if (device_.backend->name() != "cpu") {
      choose_device(recipe);  // Another batch means other plans.
    }
  }
  split_galaxies(sample_.size(), recipe);  // Throws now if they are too few.
  run_.settings = {std::move(recipe), reading_of(sample_, images.sources().options)};
  run_.sample = size;
  run_.stamps_checksum = checksum_of(sample_);
  run_.hardware = fmt::format("{}, in {}", device_.backend->description(), name_of(type()));
  run_.threads = omp_get_max_threads();
}

void Training::take_taught_parts(Recipe& recipe, const RunIdentity* earlier) {
  if (!recipe.network.taught()) {
    if (!options_.start.empty()) {
      fail<InvalidOption>("`start` does not apply to the {} recipe, which is not taught",
                          recipe.name);
    }
    return;
  }
  if (earlier != nullptr && options_.start.empty()) {  // The checkpoint has the weights.
    take_taught_keys(recipe, earlier->settings.recipe, "the checkpoint");
    recipe.taught_by = earlier->settings.recipe.taught_by;
    recipe.rates = earlier->settings.recipe.rates;
    return;
  }
  const Model start = Model::load(options_.start.empty() ? kBuiltin : options_.start);
  const Recipe& theirs = start.recipe();
  if (!theirs.network.taught()) {
    fail("{}: a model of the {} recipe has not been taught, and so cannot be a `start`",
         options_.start.string(), theirs.name);
  }
  take_taught_keys(recipe, theirs,
                   options_.start.empty() ? "the builtin model" : options_.start.string());
  recipe.taught_by = theirs.taught_by.empty() ? start.checksum() : theirs.taught_by;
  recipe.rates = theirs.rates;
  taught_ = start.weights();
}

void Training::choose_device(const Recipe& recipe) {
  device_ = open_device(options_.compute, [&](Backend& gpu) {
    check_training(gpu, recipe.network, recipe, type_for(gpu, recipe));
    if (recipe.network.quantised()) {
      check_encoding(gpu, recipe.network);
      check_preparing(gpu, recipe);
    }
  });
}

Dtype Training::type() const { return type_for(*device_.backend, run_.settings.recipe); }

StepProfile Training::profile() const {
  const Recipe& recipe = run_.settings.recipe;
  return profile_step(*device_.backend, sample_.examples(), recipe.network, recipe, type());
}

Model Training::train(std::optional<Snapshot> earlier, const Checkpointing& checkpointing) {
  const Recipe& recipe = run_.settings.recipe;
  announce(device_, observer_);
  if (sample_.size() < sample_.out_of) {
    const char* usual = run_.sample < useful_sample(recipe) ? "which fills half the memory"
                                                            : "which is enough for the steps";
    observer_.note("taking a random sample of {} of the {} galaxies, {}", sample_.size(),
                   sample_.out_of, options_.sample > 0 ? "as `sample` asks" : usual);
  }
  const Split split = split_galaxies(sample_.size(), recipe);
  observer_.note("training in {} on {} galaxies, with {} more for validation", name_of(type()),
                 split.training.size(), split.validation.size());
  Trainer trainer(*device_.backend, sample_.examples(), recipe.network, recipe, type(),
                  taught_.empty()
                      ? Weights()
                      : starting_weights(recipe.network, recipe.seed, taught_, sample_.stamps));
  result_ =
      run_with_checkpoints(trainer, run_, std::move(earlier), checkpointing, "training", observer_);
  return {run_.settings, result_.weights, history_table(result_, recipe.network)};
}

std::optional<Codes> Training::encode_from_memory(const Model& model) {
  std::optional<Codes> codes;
  if (sample_.has_extras) {
    observer_.report({"encoding"});
    Engine engine(*device_.backend, model.recipe(), model.weights());
    codes =
        CodesBuilder(engine, model, *images_, {.measuring = options_.measuring, .rotated = true})
            .build(sample_, observer_);
    codes->drop_unknown_positions();
  }
  sample_.stamps = std::vector<float>();
  sample_.rotated = std::vector<float>();
  return codes;
}

}  // namespace vqmorph
