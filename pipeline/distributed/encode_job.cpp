#include <random>

#include "base/random.hpp"
#include "io/images/input_files.hpp"
#include "pipeline/distributed/jobs.hpp"
#include "pipeline/encoding/codes_builder.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {
namespace {

/// One rank's means of encoding any shard of the input.
struct Encoding {
  const Model* model;
  const ImageSource* images;
  Engine* engine;
  EncodeOptions options;
  /// Called only if there turns out to be a shard to make.
  std::function<void()> start = [] {};

  [[nodiscard]] std::vector<std::uint64_t> keys(const std::vector<io::StampShard>& shards) const {
    const io::Provenance provenance =
        provenance_of_codes(engine->encoder.backend(), *model, *images, options);
    std::uint64_t common = provenance.seed;
    for (const std::string& part : {io::creator(), model->checksum(), provenance.options}) {
      common = hash_combine(common, part);
    }
    const auto hash_files = [&](std::uint64_t key, Range files) {
      for (Index file = files.first; file < files.last; ++file) {
        for (const io::Path& path : images->files_with(file)) {
          key = hash_file(key, path);
        }
      }
      return key;
    };
    for (const io::Path& path : {images->sources().catalogue, images->sources().psf}) {
      const bool folder = std::filesystem::is_directory(path);
      for (const io::Path& file : folder ? io::list_image_files({path}).files : std::vector{path}) {
        common = file.empty() ? common : hash_file(common, file);
      }
    }
    common = hash_files(common, {0, images->cuts_out() ? std::ssize(images->files()) : 0});
    if (images->files().empty()) {
      common = std::random_device()();  // Nothing tells whether an array is the same as last time.
    }
    std::vector<std::uint64_t> all;
    all.reserve(shards.size());
    for (const auto& [files, rows] : shards) {
      all.push_back(hash_files(hash_combine(hash_combine(common, rows.first), rows.last), files));
    }
    return all;
  }

  void make(std::vector<io::StampShard> shards, const ShardedJob::Save& save) const {
    start();
    CodesBuilder(*engine, *model, *images, options)
        .build(std::move(shards), [&](const Codes& codes) {
          save([&](const io::Path& path) {
            if (codes.ids.empty()) {
              io::write_file(path, "");
            } else {
              io::write_codes(path, codes, ".");
            }
            return codes.skipped;
          });
        });
  }

  [[nodiscard]] ShardedJob::Plan plan(const io::Path& output, const io::Path& skipped) const {
    const std::vector<io::StampShard> shards = images->divide();
    const auto join = [=, this](const std::vector<io::Path>& parts, io::IdKind ids,
                                const io::Path& path) {
      const bool placed = std::ranges::any_of(parts, [](const io::Path& part) {
        io::CodesFile codes = io::CodesReader(part).read({});
        codes.drop_unknown_positions();
        return !codes.positions.empty();
      });
      const auto read = [&](const io::Path& part) {
        io::CodesFile codes = io::read_codes(part);
        codes.positions.resize(placed ? codes.positions.size() : 0);
        return codes;
      };
      io::CodesWriter writer(path, read(parts.front()), ids, images->kept());
      for (const io::Path& part : std::span(parts).subspan(1)) {
        writer.append(read(part));
      }
      writer.close(images->sources(), std::filesystem::absolute(output).parent_path());
    };
    const auto make_some = [=, this](std::span<const Index> numbers, const ShardedJob::Save& save) {
      std::vector<io::StampShard> own(numbers.size());
      std::ranges::transform(numbers, own.begin(), [&](Index number) { return shards[number]; });
      make(std::move(own), save);
    };
    return {"encoding",   images->all_files(),
            keys(shards), make_some,
            join,         [this](const std::string& id) { images->refuse_duplicate(id); },
            skipped};
  }
};

}  // namespace

JobResult encode_into_folder(const Model& model, const ImageSource& images,
                             const DeviceChoice& device, Measuring measuring,
                             const io::Path& folder, const Observer& observer) {
  const io::Path output = folder / "codes.fits";
  Engine engine(*device.backend, model.recipe(), model.weights());
  const Encoding encoding{&model, &images, &engine, {.measuring = measuring, .rotated = true}};
  Ranks alone;
  return ShardedJob({output, true}, alone, 0, observer)
      .run([&] { return encoding.plan(output, folder / "skipped.csv"); })
      .value_or(JobResult());
}

void encode_to_file(const Model& model, io::Sources sources, const EncodeOptions& options,
                    const io::Destination& to, Ranks& ranks, const Observer& observer) {
  const io::Path skipped = io::skipped_table_of(to.path);
  std::optional<ImageSource> images;
  std::shared_ptr<Engine> engine;
  Encoding encoding{&model, nullptr, nullptr, options, [&] { announce(engine->device, observer); }};
  const auto result = ShardedJob(to, ranks, options.compute.threads, observer).run([&] {
    engine = model.open_engine(options.compute, ranks.local_rank);
    sources.options = model.reading_for(sources.options, observer);
    sources.model = model.path();
    encoding.images = &images.emplace(std::move(sources));
    observer.warn_of(encoding.images->notes());
    encoding.engine = engine.get();
    ShardedJob::Plan plan = encoding.plan(to.path, skipped);
    plan.inputs.push_back(model.path());
    return plan;
  });
  if (result) {
    observer.warn_of(images ? images->take_findings() : io::Texts());
    name_skipped(observer, result->first_skipped);
    count_skipped(observer, result->skipped, skipped);
    observer.note("wrote the codes of {} galaxies to {}", result->rows, to.path.string());
  }
}

}  // namespace vqmorph
