#include <omp.h>

#include <iostream>
#include <optional>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "io/formats/csv.hpp"
#include "io/formats/text_table.hpp"
#include "io/results/checksum.hpp"
#include "io/results/outputs.hpp"
#include "tools/device.hpp"
#include "tools/encode_command.hpp"
#include "tools/galaxies.hpp"
#include "tools/run_report.hpp"
#include "tools/skipping.hpp"
#include "tools/train_progress.hpp"
#include "vq/self_check.hpp"

namespace vqmorph {
namespace {

namespace fs = std::filesystem;

/// The stamps stay in the memory of the host and of the device, and may take half of either.
Index sample_that_fits(const Backend& backend) {
  return static_cast<Index>(std::min(memory_limit(), backend.memory()) / 2 /
                            (kStampPixels * sizeof(float)));
}

std::string checksum_of(const Galaxies& galaxies) {
  io::Checksum sum;
  for (const std::string& id : galaxies.ids) {
    sum.add(id);
  }
  return sum.add(galaxies.stamps).text();
}

/// Stamps from `vqtrain prepare` pass on the band and the box that they were made with.
io::ReadOptions reading_of(const Galaxies& galaxies, const io::ReadOptions& given) {
  try {
    return galaxies.prepared_by.empty() ? stored_options(given)
                                        : stored_options(io::read_options_from(
                                              Json::parse(galaxies.prepared_by).at("reading")));
  } catch (const Json::exception&) {
    fail("the prepared stamps' record of their options is damaged");
  }
}

/// How the run differs from one with these settings and stamps; empty if it does not.
std::string change_from(const Json& settings, const std::string& stamps, const RunIdentity& run) {
  if (const std::string changes = differences(settings, as_json(run.settings)); !changes.empty()) {
    return "it has " + changes;
  }
  return stamps == run.stamps_checksum ? "" : "it was trained on other images";
}

/// Whether the folder holds this very run, finished. Throws if it holds another, unless forced.
bool already_finished(const CommonOptions& common, const RunIdentity& run) {
  const io::Path path = common.output / "summary.json";
  const Json summary = fs::exists(path) ? Json::parse(io::read_file(path), nullptr, false) : Json();
  const std::string change = summary.is_object()
                                 ? change_from(summary.value("settings", Json()),
                                               summary.value("stamps_checksum", ""), run)
                                 : "it has no checkpoint";
  if (!change.empty() && !common.force) {
    fail("the run in {} cannot be resumed: {}; --force replaces it", common.output.string(),
         change);
  }
  return change.empty();
}

void require_resumable(const CommonOptions& common, const Checkpoint& earlier,
                       const RunIdentity& run) {
  const std::string change =
      change_from(as_json(earlier.run.settings), earlier.run.stamps_checksum, run);
  if (!change.empty()) {
    fail("the run in {} cannot be resumed: {}; --force without --resume starts again",
         common.output.string(), change);
  }
  common.console.note(fmt::format("resuming after step {}", earlier.snapshot.state.step));
  if (earlier.run.hardware != run.hardware || earlier.run.threads != run.threads) {
    common.console.note(fmt::format("it began on {} with {} threads, so its rounding may change",
                                    earlier.run.hardware, earlier.run.threads));
  }
}

/// Each stage's results are whole before the next begins, and summary.json marks the end.
class Run {
 public:
  Run(const CommonOptions& common, TrainOptions options)
      : common_(common), options_(std::move(options)), reader_(options_.sources) {}

  void carry_out() {
    const fs::path& folder = common_.output;
    if (fs::exists(folder / "tree.h5")) {
      fail("{} holds results of hcluster; choose another folder", folder.string());
    }
    if (fs::exists(folder / kCheckpointName) && !options_.resume && !common_.force) {
      fail("{} holds an unfinished run; --resume continues it, and --force starts again",
           folder.string());
    }
    std::optional<Checkpoint> earlier = options_.resume ? read_checkpoint(folder) : std::nullopt;
    const bool has_model = fs::exists(folder / "model.h5");
    const io::Outputs outputs(
        {.folder = folder,
         .names = {"model.h5", "codes.fits", "skipped.csv", "history.csv", "profile.csv",
                   "summary.json"},
         .inputs = reader_.all_files(),
         .force = common_.force || earlier || (options_.resume && has_model)});
    choose_device();
    load(earlier ? &earlier->run : nullptr);
    if (earlier) {
      require_resumable(common_, *earlier, run_);
    } else if (options_.resume && has_model && already_finished(common_, run_)) {
      common_.console.note(fmt::format("the run in {} is already finished", folder.string()));
      return;
    } else if (options_.resume) {
      common_.console.note("there is no checkpoint yet, so this is the first step");
    }
    const TrainResult result =
        train(earlier ? std::optional(std::move(earlier->snapshot)) : std::nullopt);
    finish(outputs, result);
    fs::remove(folder / kCheckpointName);
    common_.console.note(fmt::format("{:.3g} ms a step; the results are in {}", result.ms_per_step,
                                     folder.string()));
  }

 private:
  void choose_device() {
    device_ = std::make_unique<ChosenDevice>(common_, [&](Backend& gpu) {
      check_training(gpu, options_.network, options_.training, type_for(gpu, options_.precision));
      if (options_.network.quantised()) {
        check_encoding(gpu, options_.network);
      }
    });
  }

  /// A resumed run takes the sample and the threads that it began with, whatever this machine has.
  void load(const RunIdentity* earlier) {
    TrainConfig& config = options_.training;
    const Index fallback =
        earlier != nullptr ? earlier->sample : sample_that_fits(device_->backend());
    const Index sample = options_.sample > 0 ? options_.sample : fallback;
    galaxies_ = load_galaxies(reader_, options_.preprocessing, common_.console,
                              {sample, hash_combine(config.seed, "sample")});
    name_skipped(common_.console, galaxies_.skipped);
    if (options_.fit_batch && batch_that_fits(galaxies_.size(), config) < config.batch) {
      config.batch = batch_that_fits(galaxies_.size(), config);
      if (device_->is_gpu()) {
        choose_device();  // Another batch means other plans.
      }
    }
    if (earlier != nullptr && common_.threads == 0) {
      omp_set_num_threads(std::clamp(earlier->threads, 1, 1024));
    }
    split_ = split_galaxies(galaxies_.size(), config);
    run_ = {{options_.preprocessing, options_.network, config, options_.precision,
             reading_of(galaxies_, options_.sources.options)},
            sample,
            checksum_of(galaxies_),
            fmt::format("{}, in {}", device_->backend().description(), name_of(type())),
            omp_get_max_threads()};
  }

  [[nodiscard]] Dtype type() const { return type_for(device_->backend(), options_.precision); }

  TrainResult train(std::optional<Snapshot> earlier) {
    const Console& console = common_.console;
    Backend& backend = device_->backend();
    device_->announce(console);
    if (galaxies_.size() < galaxies_.out_of) {
      console.note(fmt::format(
          "taking a random sample of {} of the {} galaxies, {}", galaxies_.size(), galaxies_.out_of,
          options_.sample > 0 ? "as --sample asks" : "which fills half the memory"));
    }
    if (options_.profile) {
      const StepProfile profile =
          profile_step(backend, galaxies_.stamps, options_.network, options_.training, type());
      profile_ = profile_table(profile.layers);
      if (!console.quiet) {
        std::cout << io::format_table(profile_, 3)
                  << fmt::format("{} operations a step, {}\n", profile.operations,
                                 profile.launches
                                     ? fmt::format("in {} kernel launches", *profile.launches)
                                     : "with no kernel launches on the CPU")
                  << std::flush;
      }
    }
    console.note(fmt::format("training in {} on {} galaxies, with {} more for validation",
                             name_of(type()), split_.training.size(), split_.validation.size()));
    Trainer trainer(backend, galaxies_.stamps, options_.network, options_.training, type());
    return train_with_checkpoints(trainer, run_, std::move(earlier), common_,
                                  options_.checkpoint_seconds);
  }

  void finish(const io::Outputs& outputs, const TrainResult& result) {
    const fs::path& folder = common_.output;
    const io::ModelFile model{as_json(run_.settings).dump(), result.weights};
    const bool quantised = options_.network.quantised();
    galaxies_.stamps = std::vector<float>();
    RunCounts counts{galaxies_.out_of, std::ssize(galaxies_.skipped), std::ssize(split_.training),
                     std::ssize(split_.validation)};
    try {
      outputs.write([&](const io::Path& staging) {
        io::write_model(staging / "model.h5", model);
        io::write_csv(staging / "history.csv", history_table(result.history, options_.network));
        if (options_.profile) {
          io::write_csv(staging / "profile.csv", profile_);
        }
        if (!quantised) {
          io::append_skipped(staging / "skipped.csv", galaxies_.skipped);
        }
      });
      if (quantised) {
        const ShardedJob::Result encoded =
            encode_run(common_, {run_.settings, result.weights, model.checksum()}, reader_,
                       *device_, options_.measuring);
        counts.input = encoded.rows;
        counts.skipped = encoded.skipped;
        counts.codes =
            code_use(io::CodesReader(folder / "codes.fits").read({0, 65536}).codes.values);
      }
      const Json summary =
          run_summary(run_, result, counts, device_->backend(), type(), model.checksum());
      io::Outputs::one_file(folder / "summary.json", {}, true).write([&](const io::Path& staging) {
        write_json(staging / "summary.json", summary);
      });
    } catch (const std::runtime_error& error) {
      fail("{}; the training is kept in {}, and --resume finishes the run", error.what(),
           folder.string());
    }
    count_skipped(common_.console, counts.skipped, folder / "skipped.csv");
    for (const std::string& line : describe_model(run_.settings.network, result, counts.codes)) {
      common_.console.note(line);
    }
  }

  CommonOptions common_;
  TrainOptions options_;
  io::StampReader reader_;
  std::unique_ptr<ChosenDevice> device_;
  Sample galaxies_;
  Split split_;
  RunIdentity run_;
  io::Table profile_;
};

}  // namespace

void run_train(const CommonOptions& common, TrainOptions options) {
  Run(common, std::move(options)).carry_out();
}

}  // namespace vqmorph
