#include "tools/encode_command.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "io/outputs.hpp"
#include "prep/rotate.hpp"
#include "tools/device.hpp"
#include "vq/self_check.hpp"

namespace vqmorph {

CodesBuilder::CodesBuilder(Backend& backend, const SavedModel& model, Dtype type,
                           std::uint64_t seed, const io::Sources& sources)
    : encoder_(backend, model.settings.network, model.weights, type), seed_(mix(seed, "rotation")) {
  file_.codebook = model.settings.network.codebook;
  file_.model_checksum = model.checksum;
  file_.sources = sources;
}

void CodesBuilder::add(std::span<const std::string> ids, std::span<const float> stamps) {
  std::vector<float> rotated(stamps.size());
#pragma omp parallel for
  for (Index i = 0; i < std::ssize(ids); ++i) {
    rotate_stamp(stamps.subspan(i * kStampPixels, kStampPixels), Random(mix(seed_, ids[i])).angle(),
                 std::span(rotated).subspan(i * kStampPixels, kStampPixels));
  }
  file_.ids.insert(file_.ids.end(), ids.begin(), ids.end());
  encoder_.encode(stamps, file_.codes);
  encoder_.encode(rotated, file_.rotated);
}

void run_encode(const CommonOptions& common, const EncodeOptions& options) {
  const SavedModel model = load_model(options.model);
  const ModelSettings& settings = model.settings;
  if (!settings.network.quantised()) {
    fail("{}: a convolutional autoencoder has no codes", options.model.string());
  }
  std::vector<io::Path> inputs = io::list_image_files(options.sources.inputs);
  inputs.push_back(options.model);
  const io::Outputs outputs = io::Outputs::one_file(common.output, inputs, common.force);
  const ChosenDevice device(common);
  const Dtype type =
      device.type_for(options.precision.empty() ? settings.precision : options.precision);
  if (device.is_gpu()) {
    check_against_cpu(device.backend(), settings.network, {.batch = Encoder::kBatch}, type);
  }

  CodesBuilder builder(device.backend(), model, type, common.seed.value_or(settings.training.seed),
                       options.sources);
  {
    Progress progress(common.console, "encoding", 0);
    stream_galaxies(options.sources, settings.preprocessing, {[&](const Galaxies& chunk) {
                      if (builder.file().ids.empty()) {
                        device.announce(common.console);
                      }
                      builder.add(chunk.ids, chunk.stamps);
                      progress.update(std::ssize(builder.file().ids));
                    }});
  }
  outputs.write([&](const io::Path& folder) {
    io::write_codes(folder / common.output.filename(), builder.file(), outputs.folder());
  });
  common.console.note(fmt::format("wrote the codes of {} galaxies to {}", builder.file().ids.size(),
                                  common.output.string()));
}

}  // namespace vqmorph
