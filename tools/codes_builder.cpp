#include "tools/codes_builder.hpp"

#include "base/random.hpp"

namespace vqmorph {
namespace {

void extend(auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); }

}  // namespace

CodesBuilder::CodesBuilder(Backend& backend, const SavedModel& model, io::Provenance provenance,
                           Measuring measuring)
    : encoder_(backend, model.settings.network, model.weights),
      preprocessing_(model.settings.preprocessing),
      codebook_(model.settings.network.codebook),
      provenance_(std::move(provenance)),
      measuring_(measuring) {}

io::CodesFile CodesBuilder::build(const io::StampReader& reader, io::StampShard shard,
                                  std::vector<io::Skipped>& skipped) {
  io::CodesFile file{{}, {}, {}, codebook_, provenance_, {}};
  io::Integers flags;
  std::vector<Structure> structures;
  const auto consume = [&](const Chunk& chunk) {
    extend(file.ids, chunk.ids);
    extend(flags, chunk.flags);
    extend(structures, chunk.structures);
    extend(skipped, chunk.skipped);
    encoder_.encode(chunk.stamps, file.codes);
    encoder_.encode(chunk.rotated, file.rotated);
  };
  stream_galaxies(reader, preprocessing_,
                  {.consume = consume,
                   .shard = shard,
                   .rotation_seed = hash_combine(provenance_.seed, "rotation"),
                   .measure = measuring_.off ? std::nullopt : std::optional(measuring_.seeing)});
  file.measurements = {{"flags", std::move(flags)}};
  for (const Quantity& quantity :
       std::span(kQuantities).first(measuring_.off ? 0 : kQuantities.size())) {
    file.measurements.push_back(
        io::column_of<io::Reals>(quantity.name, structures, quantity.value));
  }
  return file;
}

}  // namespace vqmorph
