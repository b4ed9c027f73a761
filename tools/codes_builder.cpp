#include "tools/codes_builder.hpp"

#include <numbers>

#include "base/random.hpp"

namespace vqmorph {
namespace {

void extend(auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); }

io::Table outline_columns(const std::vector<Outline>& outlines) {
  return {io::column_of<io::Reals>("size", outlines, &Outline::radius),
          io::column_of<io::Reals>("axis_ratio", outlines, &Outline::axis_ratio),
          io::column_of<io::Reals>("angle", outlines, [](const Outline& outline) {
            return outline.angle * 180 / std::numbers::pi;
          })};
}

}  // namespace

CodesBuilder::CodesBuilder(Backend& backend, const SavedModel& model, Dtype type,
                           io::Provenance provenance)
    : encoder_(backend, model.settings.network, model.weights, type),
      preprocessing_(model.settings.preprocessing),
      codebook_(model.settings.network.codebook),
      provenance_(std::move(provenance)) {}

io::CodesFile CodesBuilder::build(const io::StampReader& reader, io::StampShard shard,
                                  std::vector<io::Skipped>& skipped) {
  io::CodesFile file{{}, {}, {}, codebook_, provenance_, {}};
  io::Integers flags;
  std::vector<Outline> outlines;
  const auto consume = [&](const Chunk& chunk) {
    extend(file.ids, chunk.ids);
    extend(flags, chunk.flags);
    extend(outlines, chunk.outlines);
    extend(skipped, chunk.skipped);
    encoder_.encode(chunk.stamps, file.codes);
    encoder_.encode(chunk.turned, file.rotated);
  };
  stream_galaxies(
      reader, preprocessing_,
      {.consume = consume, .shard = shard, .turn_seed = mix(provenance_.seed, "rotation")});
  file.measurements = {{"flags", std::move(flags)}};
  if (preprocessing_.recipe != kPaperRecipe) {
    extend(file.measurements, outline_columns(outlines));
  }
  return file;
}

}  // namespace vqmorph
