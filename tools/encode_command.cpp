#include "tools/encode_command.hpp"

#include "base/error.hpp"
#include "base/random.hpp"
#include "tools/codes_builder.hpp"
#include "tools/device.hpp"
#include "tools/skipping.hpp"
#include "vq/self_check.hpp"

namespace vqmorph {
namespace {

/// One rank's means of encoding any shard of the input.
struct Encoding {
  SavedModel model;
  io::StampReader reader;
  std::shared_ptr<const ChosenDevice> device;
  std::uint64_t seed;
  Measuring measuring;
  /// Called only if there turns out to be a shard to make.
  std::function<void(const Encoding&)> start = [](const Encoding&) {};
  std::unique_ptr<CodesBuilder> builder{};

  [[nodiscard]] io::Provenance provenance() const {
    const Json options{
        {"model", as_json(model.settings)},   {"reading", io::as_json(reader.sources().options)},
        {"measure", !measuring.off},          {"seeing", measuring.seeing},
        {"device", device->backend().name()}, {"precision", name_of(Dtype::kF32)}};
    return {as_ascii(options), seed, model.checksum};
  }

  [[nodiscard]] std::vector<std::uint64_t> keys(const std::vector<io::StampShard>& shards) const {
    std::uint64_t common = hash_combine(
        hash_combine(hash_combine(seed, io::creator()), model.checksum), provenance().options);
    const auto hash_files = [&](std::uint64_t key, Range files) {
      for (Index file = files.first; file < files.last; ++file) {
        key = hash_file(key, reader.files()[file]);
      }
      return key;
    };
    if (const io::Path& catalogue = reader.sources().catalogue; !catalogue.empty()) {
      common = hash_files(hash_file(common, catalogue),
                          {0, reader.cuts_out() ? std::ssize(reader.files()) : 0});
    }
    std::vector<std::uint64_t> all;
    all.reserve(shards.size());
    for (const auto& [files, rows] : shards) {
      all.push_back(hash_files(hash_combine(hash_combine(common, rows.first), rows.last), files));
    }
    return all;
  }

  std::vector<io::Skipped> make(io::StampShard shard, const io::Path& path) {
    if (!builder) {
      start(*this);
      builder = std::make_unique<CodesBuilder>(device->backend(), model, provenance(), measuring);
    }
    std::vector<io::Skipped> skipped;
    if (const io::CodesFile codes = builder->build(reader, shard, skipped); codes.ids.empty()) {
      io::write_file(path, "");
    } else {
      io::write_codes(path, codes, ".");
    }
    return skipped;
  }
};

ShardedJob::Plan plan_of(Encoding given, const io::Path& output, const io::Path& skipped) {
  const auto encoding = std::make_shared<Encoding>(std::move(given));
  const std::vector<io::StampShard> shards = encoding->reader.divide();
  const auto join = [=](const std::vector<io::Path>& parts, io::IdKind ids, const io::Path& path) {
    io::CodesWriter writer(path, io::read_codes(parts.front()), ids);
    for (const io::Path& part : std::span(parts).subspan(1)) {
      writer.append(io::read_codes(part));
    }
    writer.close(encoding->reader.sources(), std::filesystem::absolute(output).parent_path());
  };
  return {"encoding",
          encoding->reader.all_files(),
          encoding->keys(shards),
          [=](Index shard, const io::Path& path) { return encoding->make(shards[shard], path); },
          join,
          [=](const std::string& id) { encoding->reader.refuse_duplicate(id); },
          skipped};
}

/// The band and the box are the model's unless the user gives others, as another survey may need.
io::Sources read_as_in_training(io::Sources sources, const io::ReadOptions& trained,
                                const Console& console) {
  io::ReadOptions& options = sources.options;
  options.usual_band = trained.band;
  if (!options.radius_column.empty()) {
    options.box_radii = options.box_radii > 0 ? options.box_radii : trained.box_radii;
  } else if (options.box == 0 && trained.box_radii > 0) {
    fail(
        "the model's stamps were sized by their radii; give --catalogue and --radius-column, or "
        "--box");
  } else if (options.box == 0) {
    options.box = trained.box;
  }
  io::ReadOptions now = stored_options(options);
  now.band = now.band.empty() ? trained.band : now.band;
  if (now != trained) {
    console.note(fmt::format("the model was trained with {}",
                             differences(io::as_json(trained), io::as_json(now))));
  }
  return sources;
}

}  // namespace

ShardedJob::Result encode_run(CommonOptions common, const SavedModel& model,
                              const io::StampReader& reader, const ChosenDevice& device,
                              Measuring measuring) {
  const io::Path skipped = common.output / "skipped.csv";
  common.output /= "codes.fits";
  const auto plan = [&] {
    return plan_of({model, reader, std::shared_ptr<const ChosenDevice>(&device, [](auto*) {}),
                    model.settings.training.seed, measuring},
                   common.output, skipped);
  };
  return ShardedJob(common, true).run(plan).value_or(ShardedJob::Result());
}

void run_encode(const CommonOptions& common, const EncodeOptions& options) {
  ShardedJob job(common);
  const Console& console = job.console();
  const io::Path skipped = io::skipped_table_of(common.output);
  const auto start = [&](const Encoding& encoding) { encoding.device->announce(console); };
  const auto result = job.run([&] {
    const SavedModel model = load_model(options.model);
    const ModelSettings& settings = model.settings;
    if (!settings.network.quantised()) {
      fail("{}: a convolutional autoencoder has no codes", options.model.string());
    }
    io::Sources sources = options.sources;
    sources.model = options.model;
    io::StampReader reader(read_as_in_training(sources, settings.reading, console));
    const auto device = std::make_shared<ChosenDevice>(
        common, [&](Backend& gpu) { check_encoding(gpu, settings.network); }, job.local_rank());
    ShardedJob::Plan plan =
        plan_of({model, std::move(reader), device, common.seed.value_or(settings.training.seed),
                 options.measuring, start},
                common.output, skipped);
    plan.inputs.push_back(options.model);
    return plan;
  });
  if (result) {
    name_skipped(console, result->first_skipped);
    count_skipped(console, result->skipped, skipped);
    console.note(
        fmt::format("wrote the codes of {} galaxies to {}", result->rows, common.output.string()));
  }
}

}  // namespace vqmorph
