#include "tools/encode_command.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/stamp_shards.hpp"
#include "tools/device.hpp"
#include "tools/sharded_job.hpp"
#include "vq/self_check.hpp"

namespace vqmorph {
namespace {

/// One rank's means of encoding any shard of the input.
class Encoding {
 public:
  Encoding(const CommonOptions& common, const EncodeOptions& options, const ShardedJob& job)
      : options_(options),
        console_(job.console()),
        model_(load_model(options.model)),
        files_(io::list_image_files(options.sources.inputs)),
        device_(common, job.local_rank()),
        type_(device_.type_for(options.precision.empty() ? model_.settings.precision
                                                         : options.precision)),
        seed_(common.seed.value_or(model_.settings.training.seed)) {
    if (!model_.settings.network.quantised()) {
      fail("{}: a convolutional autoencoder has no codes", options.model.string());
    }
    shards_ = io::divide_stamps(files_, options.sources.options);
  }

  [[nodiscard]] std::vector<io::Path> inputs() const {
    std::vector<io::Path> all = files_;
    all.push_back(options_.model);
    return all;
  }

  [[nodiscard]] std::vector<std::uint64_t> keys() const {
    const io::ReadOptions& read = options_.sources.options;
    const std::uint64_t settings =
        mix(seed_, fmt::format("{}|{}|{}|{}|{}|{}|{}|{}", io::creator(), model_.checksum,
                               device_.backend().name(), name_of(type_), read.hdu, read.band,
                               read.dataset, read.stack));
    std::vector<std::uint64_t> keys;
    for (const auto& [files, rows] : shards_) {
      keys.push_back(mix(mix(settings, rows.first), rows.last));
      for (Index file = files.first; file < files.last; ++file) {
        keys.back() = mix_file(keys.back(), files_[file]);
      }
    }
    return keys;
  }

  void make(Index shard, const io::Path& path) {
    const auto& [files, rows] = shards_[shard];
    const io::Sources part{{files_.begin() + files.first, files_.begin() + files.last},
                           options_.sources.options};
    builder().add(part, rows, [](Index) {});
    if (const io::CodesFile codes = builder().take(); codes.ids.empty()) {
      io::write_file(path, "");
    } else {
      io::write_codes(path, codes, ".");
    }
  }

 private:
  CodesBuilder& builder() {
    if (!builder_) {
      device_.announce(console_);
      if (device_.is_gpu()) {
        check_against_cpu(device_.backend(), model_.settings.network, {.batch = Encoder::kBatch},
                          type_);
      }
      builder_.emplace(device_.backend(), model_, type_, seed_);
    }
    return *builder_;
  }

  EncodeOptions options_;
  Console console_;
  SavedModel model_;
  std::vector<io::Path> files_;
  ChosenDevice device_;
  Dtype type_;
  std::uint64_t seed_;
  std::vector<io::StampShard> shards_;
  std::optional<CodesBuilder> builder_;
};

}  // namespace

CodesBuilder::CodesBuilder(Backend& backend, const SavedModel& model, Dtype type,
                           std::uint64_t seed)
    : encoder_(backend, model.settings.network, model.weights, type),
      preprocessing_(model.settings.preprocessing),
      seed_(mix(seed, "rotation")) {
  file_.codebook = model.settings.network.codebook;
  file_.model_checksum = model.checksum;
}

void CodesBuilder::add(const io::Sources& sources, Range rows,
                       const std::function<void(Index)>& observe) {
  const auto consume = [&](const Galaxies& chunk) {
    file_.ids.insert(file_.ids.end(), chunk.ids.begin(), chunk.ids.end());
    outlines_.insert(outlines_.end(), chunk.outlines.begin(), chunk.outlines.end());
    encoder_.encode(chunk.stamps, file_.codes);
    encoder_.encode(chunk.turned, file_.rotated);
    observe(std::ssize(file_.ids));
  };
  stream_galaxies(sources, preprocessing_, {.consume = consume, .rows = rows, .turn_seed = seed_});
}

io::CodesFile CodesBuilder::take() {
  const std::vector<Outline> outlines = std::exchange(outlines_, {});
  if (preprocessing_.recipe != kPaperRecipe) {
    const auto& [size, axis_ratio, angle] = io::kMeasurements;
    file_.measurements = {io::column_of<io::Reals>(size, outlines, &Outline::radius),
                          io::column_of<io::Reals>(axis_ratio, outlines, &Outline::axis_ratio),
                          io::column_of<io::Reals>(angle, outlines, [](const Outline& outline) {
                            return outline.angle * 180 / std::numbers::pi;
                          })};
  }
  return std::exchange(file_, {{}, {}, {}, file_.codebook, file_.model_checksum, {}});
}

void run_encode(const CommonOptions& common, const EncodeOptions& options) {
  const auto join = [&](const std::vector<io::Path>& shards, io::IdKind ids, const io::Path& path) {
    io::CodesWriter writer(path, io::CodesReader(shards.front()).read({}), ids);
    for (const io::Path& shard : std::span(shards).subspan(1)) {
      writer.append(io::CodesReader(shard).read({}));
    }
    writer.close(options.sources, std::filesystem::absolute(common.output).parent_path());
  };
  const auto refuse = [&](const std::string& id) {
    io::refuse_duplicate(options.sources.inputs, options.sources.options, id);
  };
  ShardedJob job(common);
  const std::optional<Index> rows = job.run([&]() -> ShardedJob::Plan {
    const auto encoding = std::make_shared<Encoding>(common, options, job);
    return {"encoding",
            encoding->inputs(),
            encoding->keys(),
            [=](Index shard, const io::Path& path) { encoding->make(shard, path); },
            join,
            refuse};
  });
  if (rows) {
    job.console().note(
        fmt::format("wrote the codes of {} galaxies to {}", *rows, common.output.string()));
  }
}

}  // namespace vqmorph
