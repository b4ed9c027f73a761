#include "pipeline/encoding/codes_builder.hpp"

#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/measuring.hpp"
#include "prep/numbers.hpp"

namespace vqmorph {
namespace {

/// Those of the rows that it has, if it has any.
template <class T>
std::span<const T> part_of(const std::vector<T>& all, Range rows, Index each = 1) {
  return all.empty() ? std::span(all)
                     : std::span(all).subspan(rows.first * each, rows.count() * each);
}

/// A rotated copy is told its galaxy's numbers.
Examples examples_of(const Galaxies& galaxies, const std::vector<float>& stamps, Range rows) {
  return {part_of(stamps, rows, std::ssize(stamps) / galaxies.size()),
          part_of(galaxies.numbers, rows, std::ssize(galaxies.numbers) / galaxies.size())};
}

io::Table columns_of(std::span<const Flags> given, std::span<const Origin> origins,
                     std::span<const Structure> structures, std::span<const Prediction> predictions,
                     const NetworkConfig& network, Measuring measuring) {
  std::vector<Flags> flags(given.begin(), given.end());
  // Such a network takes a small galaxy in a hard stretch for a large one, and is sure of it.
  if (std::ranges::count(network.numbers, "sky_tone") > 0) {
    for (std::size_t i = 0; i < flags.size(); ++i) {
      flags[i] |= is_stretched_hard(origins[i].circumstances) ? kUntrusted : 0;
    }
  }
  const io::Table traits =
      network.taught() ? trait_columns(network.outputs, predictions, flags) : io::Table();
  return io::side_by_side(
      io::side_by_side(
          {{"flags", std::move(flags)}},
          measuring.off ? io::Table() : structure_columns(structures, measuring.bulge_disc)),
      traits);
}

}  // namespace

io::Provenance provenance_of_codes(const Backend& backend, const Model& model,
                                   const ImageSource& images, const EncodeOptions& options) {
  const io::Json record{{"model", model.record()},
                        {"reading", io::as_json(images.sources().options)},
                        {"measure", !options.measuring.off},
                        {"bulge_disc", options.measuring.bulge_disc},
                        {"psf", images.sources().psf.filename().string()},
                        {"device", backend.name()},
                        {"precision", name_of(Dtype::kF32)},
                        {"rotated", options.rotated}};
  return {io::as_ascii(record), options.seed.value_or(model.recipe().seed), model.checksum()};
}

void encode_stamps(Encoder& encoder, const Galaxies& galaxies, Range rows, CodeMatrix& codes,
                   Encoder::Wanted wanted) {
  if (rows.count() == 0) {
    return;
  }
  const Examples examples = examples_of(galaxies, galaxies.stamps, rows);
  if (galaxies.resident) {
    encoder.encode(galaxies.resident, part_of(galaxies.slots, rows), examples.numbers, codes,
                   wanted);
  } else {
    encoder.encode(examples, codes, wanted);
  }
}

CodesBuilder::CodesBuilder(Engine& engine, const Model& model, const ImageSource& images,
                           const EncodeOptions& options)
    : engine_(&engine),
      model_(&model),
      images_(&images),
      extras_(extras_for_codes(options.rotated
                                   ? std::optional(options.seed.value_or(model.recipe().seed))
                                   : std::nullopt,
                               options.measuring)) {
  empty_.codebook = engine.encoder.codebook();
  empty_.provenance = provenance_of_codes(engine.encoder.backend(), model, images, options);
  empty_.measurements =
      io::side_by_side(columns_of({}, {}, {}, {}, model.recipe().network, extras_.measuring),
                       kept_columns(images, {}));
  empty_.positions = position_columns({});
}

Codes CodesBuilder::with_sources(Codes codes) const {
  codes.sources = images_->sources();
  codes.sources.model = model_->path();
  return codes;
}

Codes CodesBuilder::build(const Observer& observer) {
  Codes all;
  build({io::StampShard()}, [&](Codes codes) { all = std::move(codes); }, observer);
  return with_sources(std::move(all));
}

void CodesBuilder::build(std::vector<io::StampShard> shards,
                         const std::function<void(Codes)>& finished, const Observer& observer) {
  Codes codes = empty_;
  Index done = 0;
  const auto consume = [&](const Galaxies& chunk) {
    const Encoded encoded = encode(chunk, done, observer);
    Galaxies::Place from;
    for (const Galaxies::Place end : chunk.shard_ends) {
      append(chunk, encoded, std::exchange(from, end), end, codes);
      finished(std::exchange(codes, empty_));
    }
    append(chunk, encoded, from, chunk.end(), codes);
  };
  stream_galaxies(*images_, model_->recipe(),
                  {.consume = consume,
                   .extras = [&] { return extras_; },
                   .shards = std::move(shards),
                   .batch = &engine_->batch,
                   .stamps = extras_.rotation_seed ? Stamps::kOnHost : Stamps::kResident});
}

Codes CodesBuilder::build(const Galaxies& galaxies, const Observer& observer) {
  Codes codes = empty_;
  Index done = 0;
  append(galaxies, encode(galaxies, done, observer), {}, galaxies.end(), codes);
  return with_sources(std::move(codes));
}

CodesBuilder::Encoded CodesBuilder::encode(const Galaxies& galaxies, Index& done,
                                           const Observer& observer) {
  Encoder& encoder = engine_->encoder;
  const Index between_reports = 16 * encoder.batch();
  Encoded encoded;
  for (Index first = 0; first < galaxies.size(); first += between_reports) {
    const Range rows{first, std::min(first + between_reports, galaxies.size())};
    encode_stamps(encoder, galaxies, rows, encoded.codes, {nullptr, nullptr, &encoded.predictions});
    if (extras_.rotation_seed) {
      encoder.encode(examples_of(galaxies, galaxies.rotated, rows), encoded.rotated,
                     {nullptr, nullptr, &encoded.rotated_predictions});
    }
    observer.report({"encoding", done += rows.count()});
  }
  return encoded;
}

void CodesBuilder::append(const Galaxies& galaxies, const Encoded& encoded, Galaxies::Place from,
                          Galaxies::Place to, Codes& codes) const {
  const Range rows{from.row, to.row};
  const auto extend = [](auto& all, auto more) { all.insert(all.end(), more.begin(), more.end()); };
  extend(codes.skipped, part_of(galaxies.skipped, {from.skipped, to.skipped}));
  if (rows.count() == 0) {
    return;
  }
  for (const auto& [all, more] :
       {std::pair(&codes.codes, &encoded.codes), {&codes.rotated, &encoded.rotated}}) {
    all->positions = more->positions;
    extend(all->values, part_of(more->values, rows, more->positions));
  }
  for (const Prediction& copy : part_of(encoded.rotated_predictions, rows)) {
    if (const float late = copy.traits[Trait::kLate]; !std::isnan(late)) {
      codes.rotated_late.push_back(late);
    }
  }
  extend(codes.ids, part_of(galaxies.ids, rows));
  const std::span origins = part_of(galaxies.origins, rows);
  for (std::size_t i = 0;
       const io::Column& column : io::side_by_side(
           columns_of(part_of(galaxies.flags, rows), origins, part_of(galaxies.structures, rows),
                      part_of(encoded.predictions, rows), model_->recipe().network,
                      extras_.measuring),
           kept_columns(*images_, origins))) {
    codes.measurements[i++].append(column);
  }
  for (std::size_t i = 0; const io::Column& column : position_columns(origins)) {
    codes.positions[i++].append(column);
  }
  std::ranges::transform(origins, std::back_inserter(codes.image_crcs), &Origin::image_crc);
}

}  // namespace vqmorph
