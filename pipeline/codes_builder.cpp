#include "pipeline/codes_builder.hpp"

#include "base/random.hpp"
#include "pipeline/measuring.hpp"
#include "pipeline/trait_columns.hpp"

namespace vqmorph {
namespace {

io::Table columns_of(const Galaxies& galaxies, std::span<const Prediction> predictions,
                     const NetworkConfig& network, Measuring measuring) {
  std::vector<Flags> flags = galaxies.flags;
  const io::Table traits = network.taught() ? trait_columns(predictions, flags) : io::Table();
  const io::Table structures = measuring.off ? io::Table() : structure_columns(galaxies.structures);
  return io::side_by_side(io::side_by_side({{"flags", std::move(flags)}}, structures), traits);
}

}  // namespace

Extras extras_for_codes(std::optional<std::uint64_t> seed, Measuring measuring) {
  if (std::isnan(measuring.seeing) || measuring.seeing < 0) {
    fail<InvalidOption>("`seeing` is {}, and cannot be under 0", measuring.seeing);
  }
  return {seed ? std::optional(hash_combine(*seed, "rotation")) : std::nullopt, measuring};
}

io::Provenance provenance_of_codes(const Backend& backend, const Model& model,
                                   const ImageSource& images, const EncodeOptions& options) {
  const io::Json record{
      {"model", as_json(model.settings())}, {"reading", io::as_json(images.sources().options)},
      {"measure", !options.measuring.off},  {"seeing", options.measuring.seeing},
      {"device", backend.name()},           {"precision", name_of(Dtype::kF32)},
      {"rotated", options.rotated}};
  return {io::as_ascii(record), options.seed.value_or(model.recipe().seed), model.checksum()};
}

CodesBuilder::CodesBuilder(Backend& backend, const Model& model, const ImageSource& images,
                           const EncodeOptions& options)
    : backend_(&backend),
      model_(&model),
      images_(&images),
      encoder_(backend, model.recipe().network, model.weights()),
      extras_(extras_for_codes(options.rotated
                                   ? std::optional(options.seed.value_or(model.recipe().seed))
                                   : std::nullopt,
                               options.measuring)) {
  empty_.codebook = model.recipe().network.codebook;
  empty_.provenance = provenance_of_codes(backend, model, images, options);
  empty_.sources = images.sources();
  empty_.sources.model = model.path();
  empty_.measurements = columns_of({}, {}, model.recipe().network, extras_.measuring);
  empty_.positions = position_columns({});
}

Codes CodesBuilder::build(io::StampShard shard, const Observer& observer) {
  Codes codes = empty_;
  stream_galaxies(*images_, model_->recipe(),
                  {.consume = [&](const Galaxies& chunk) { append(chunk, codes, observer); },
                   .extras = [&] { return extras_; },
                   .shard = shard,
                   .backend = backend_});
  return codes;
}

Codes CodesBuilder::build(const Galaxies& galaxies, const Observer& observer) {
  Codes codes = empty_;
  append(galaxies, codes, observer);
  return codes;
}

void CodesBuilder::append(const Galaxies& galaxies, Codes& codes, const Observer& observer) {
  const NetworkConfig& network = model_->recipe().network;
  const Index part = 8 * Encoder::kBatch * network.stamp.count();
  std::vector<Prediction> predictions;
  std::vector<Prediction> rotated;
  for (Index first = 0; first < std::ssize(galaxies.stamps); first += part) {
    const Index size = std::min(part, std::ssize(galaxies.stamps) - first);
    encoder_.encode(std::span(galaxies.stamps).subspan(first, size), codes.codes,
                    {nullptr, nullptr, &predictions});
    if (extras_.rotation_seed) {
      encoder_.encode(std::span(galaxies.rotated).subspan(first, size), codes.rotated,
                      {nullptr, nullptr, &rotated});
    }
    observer.report({"encoding", codes.codes.rows()});
  }
  for (const Prediction& copy : rotated) {
    codes.rotated_late.push_back(copy.traits[Trait::kLate]);
  }
  codes.ids.insert(codes.ids.end(), galaxies.ids.begin(), galaxies.ids.end());
  codes.skipped.insert(codes.skipped.end(), galaxies.skipped.begin(), galaxies.skipped.end());
  for (std::size_t i = 0;
       const io::Column& column : columns_of(galaxies, predictions, network, extras_.measuring)) {
    codes.measurements[i++].append(column);
  }
  for (std::size_t i = 0; const io::Column& column : position_columns(galaxies.origins)) {
    codes.positions[i++].append(column);
  }
  std::ranges::transform(galaxies.origins, std::back_inserter(codes.image_crcs),
                         &Origin::image_crc);
}

}  // namespace vqmorph
