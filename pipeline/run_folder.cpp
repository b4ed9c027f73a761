#include "pipeline/run_folder.hpp"

#include "io/formats/csv.hpp"
#include "pipeline/distributed/jobs.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {
namespace {

namespace fs = std::filesystem;

/// The `sample` that takes a finished run's galaxies again, or 0 if the usual one does.
Index sample_of_finished(const io::Path& folder, const Recipe& recipe) {
  Index sample = 0;
  failure_of([&] {
    const io::Json summary =
        io::Json::parse(io::read_file(folder / "summary.json"), nullptr, false);
    const auto count = [&](const char* key) {
      return summary.contains(key) && summary[key].is_number() ? summary[key].get<Index>() : 0;
    };
    if (const Index taken = count("training_galaxies") + count("validation_galaxies");
        taken > useful_sample(recipe)) {
      sample = taken < count("input_galaxies") ? taken : INT32_MAX;
    }
  });
  return sample;
}

RunCounts write_results(const io::Outputs& outputs, Training& training, const Model& model,
                        const ImageSource& images, const io::Table& profile,
                        const RunOptions& options, const Observer& observer) {
  const io::Path& folder = outputs.folder();
  const Sample& sample = training.sample();
  const Split split = split_galaxies(sample.size(), model.recipe());
  RunCounts counts{sample.out_of, std::ssize(sample.skipped), std::ssize(split.training),
                   std::ssize(split.validation)};
  const bool quantised = model.recipe().network.quantised();
  const std::optional<Codes> codes = training.encode_from_memory(model);
  outputs.write(
      [&](const io::Path& staging) {
        io::write_model(staging / "model.h5", model.file());
        io::write_csv(staging / "history.csv", model.history());
        if (!profile.empty()) {
          io::write_csv(staging / "profile.csv", profile);
        }
        if (codes) {
          io::write_codes(staging / "codes.fits", *codes, fs::absolute(folder));
        }
        if (codes || !quantised) {
          io::append_skipped(staging / "skipped.csv", sample.skipped);
        }
      },
      observer);
  if (codes) {
    counts.input = std::ssize(codes->ids);
  } else if (quantised) {
    const JobResult encoded = encode_into_folder(model, images, training.device(),
                                                 options.fit.measuring, folder, observer);
    counts.input = encoded.rows;
    counts.skipped = encoded.skipped;
  }
  if (quantised) {
    counts.codes = code_use(io::CodesReader(folder / "codes.fits").read({0, 65536}).codes.values);
  }
  const io::Json summary =
      run_summary(training.identity(), training.result(), counts, *training.device().backend,
                  training.type(), model.checksum());
  io::Outputs::write_one(
      {folder / "summary.json", true}, [&](const io::Path& path) { io::write_json(path, summary); },
      observer);
  return counts;
}

}  // namespace

RunFolder::RunFolder(io::Destination folder, bool resume)
    : folder_(std::move(folder.path)), lock_(folder_), force_(folder.force), resume_(resume) {
  if (fs::exists(folder_ / "tree.h5")) {
    fail("{} holds classes; choose another folder", folder_.string());
  }
  if (fs::exists(folder_ / kCheckpointName) && !resume && !force_) {
    fail("{} holds an unfinished run; `resume` continues it, and `force` starts again",
         folder_.string());
  }
  checkpoint_ = resume ? read_checkpoint(folder_ / kCheckpointName) : std::nullopt;
  if (checkpoint_) {
    earlier_recipe_ = checkpoint_->run.settings.recipe;
  } else if (resume && !force_ && fs::exists(folder_ / "model.h5")) {
    // With `force`, a finished run is no guide: it is there to be replaced.
    earlier_recipe_ = Model::load(folder_ / "model.h5").recipe();
  }
}

/// Whether the folder holds this very run, finished. Throws if it holds another, unless forced.
bool RunFolder::already_finished(const RunIdentity& run) const {
  const io::Path path = folder_ / "summary.json";
  std::string change = "it has no checkpoint";
  failure_of([&] {
    const io::Json summary = io::Json::parse(io::read_file(path), nullptr, false);
    if (summary.is_object()) {
      change = change_from(settings_from(summary.value("settings", io::Json()), path),
                           summary.value("stamps_checksum", ""), run);
    }
  });
  if (!change.empty() && !force_) {
    fail("the run in {} cannot be resumed: {}; `force` replaces it", folder_.string(), change);
  }
  return change.empty();
}

void RunFolder::run(const ImageSource& images, const Recipe& recipe, const RunOptions& options,
                    const Observer& observer) {
  recipe.validate();
  const bool over_model = resume_ && fs::exists(folder_ / "model.h5");
  std::vector<io::Path> inputs = images.all_files();
  if (force_ || checkpoint_ || !over_model) {  // Otherwise the run is only checked, or refused.
    inputs.push_back(io::file_in(options.fit.start, "model.h5"));
  }
  const io::Outputs outputs({.folder = folder_,
                             .names = {"model.h5", "codes.fits", io::paths_file_of("codes.fits"),
                                       "skipped.csv", "history.csv", "profile.csv", "summary.json"},
                             .inputs = std::move(inputs),
                             .force = force_ || checkpoint_ || over_model});
  FitOptions fit = options.fit;
  if (fit.sample == 0 && over_model && !checkpoint_ && !force_) {
    fit.sample = sample_of_finished(folder_, recipe);
  }
  Training training(images, recipe, fit, observer, recipe.network.quantised(),
                    checkpoint_ ? &checkpoint_->run : nullptr);
  std::optional<Snapshot> earlier;
  if (checkpoint_) {
    require_resumable(folder_, *checkpoint_, training.identity(), observer);
    earlier = std::move(checkpoint_->snapshot);
  } else if (over_model && already_finished(training.identity())) {
    observer.note("the run in {} is already finished", folder_.string());
    return;
  } else if (resume_) {
    observer.note("there is no checkpoint yet, so this is the first step");
  }
  io::Table profile;
  if (options.on_profile) {
    const StepProfile times = training.profile();
    profile = profile_table(times.layers);
    options.on_profile(times);
  }
  const Model model =
      training.train(std::move(earlier), {folder_ / kCheckpointName, options.checkpoint_seconds});
  RunCounts counts;
  const std::string failure = failure_of([&] {
    counts = write_results(outputs, training, model, images, profile, options, observer);
  });
  if (!failure.empty()) {
    fail("{}; the training is kept in {}, and `resume` finishes the run", failure,
         folder_.string());
  }
  fs::remove(folder_ / kCheckpointName);
  count_skipped(observer, counts.skipped, folder_ / "skipped.csv");
  for (const std::string& line : describe_model(model.recipe(), training.result(), counts.codes)) {
    observer.on_note(line);
  }
  observer.note("{:.3g} ms a step; the results are in {}", training.result().ms_per_step,
                folder_.string());
}

}  // namespace vqmorph
