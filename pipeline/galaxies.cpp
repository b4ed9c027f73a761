#include "pipeline/galaxies.hpp"

#include "base/random.hpp"
#include "base/read_ahead.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/checksum.hpp"
#include "pipeline/model_settings.hpp"
#include "pipeline/skipping.hpp"

namespace vqmorph {
namespace {

/// A multiple of the encoder's batch.
constexpr Index kChunk = 256;

/// Of large images fewer are taken, so that a chunk stays within 128 MiB.
constexpr Index kChunkPixels = Index{32} << 20;

const StampMethod* method_of(const io::Stamp& stamp, const Preprocessing& preprocessing) {
  if (stamp.recipe.empty() || stamp.recipe == preprocessing.method->name) {
    return stamp.recipe.empty() ? nullptr : preprocessing.method;
  }
  for (const Recipe& recipe : recipes()) {
    if (stamp.recipe == recipe.preprocessing.method->name) {
      return recipe.preprocessing.method;
    }
  }
  fail("{}: was prepared by the recipe {}, which this program does not have", stamp.file,
       stamp.recipe);
}

/// Stamps that were prepared in one way must not pass for those of another. Those that are only
/// clipped can still serve as images for a method that standardises.
void require_prepared_alike(const io::Stamp& stamp, const Preprocessing& wanted) {
  if (!is_standardised(method_of(stamp, wanted)) && is_standardised(wanted.method)) {
    return;
  }
  const io::Json stored = io::Json::parse(stamp.prepared_by, nullptr, false);
  const std::string changes = preprocessing_changes(
      stored.is_object() ? stored.value("preprocessing", io::Json()) : io::Json(), wanted);
  if (!changes.empty()) {
    fail("{}: was prepared with other options ({}); give the original images", stamp.file, changes);
  }
}

/// One pass over a galaxy's image gives its stamp, its structure and its rotated copy.
Structure prepare_galaxy(io::Stamp& stamp, const Preprocessing& preprocessing, const Extras& extras,
                         StampSpan own, StampSpan rotated) {
  const StampMethod* prepared_by = method_of(stamp, preprocessing);
  const Prepared prepared = prepare_stamp(observation_of(stamp, preprocessing), preprocessing, own);
  stamp.flags |= stamp.prepared_by.empty() ? prepared.flags : 0;
  Structure structure;
  if (!extras.measuring.off) {
    if (!is_standardised(prepared_by)) {
      structure = measure_structure(prepared.view, {extras.measuring.seeing, prepared.scale,
                                                    prepared_by != nullptr, prepared.border_sky});
    }
    structure.flux *= stamp.flux_unit;
    // A picture's y axis points down, and the angle is of the galaxy as it is shown.
    if (stamp.top_down) {
      structure.position_angle = std::fmod(180 - structure.position_angle, 180);
    }
    stamp.flags |= structure.reliable ? 0 : kUnreliableStructure;
  }
  if (extras.rotation_seed) {
    prepare_rotated(prepared, prepared_by, preprocessing,
                    Random(hash_combine(*extras.rotation_seed, stamp.id)).angle(), own.values,
                    rotated);
  }
  return structure;
}

Galaxies prepare_chunk(std::vector<io::Stamp> stamps, const Recipe& recipe, const Extras& extras) {
  const StampShape shape = recipe.network.stamp;
  const Index count = std::ssize(stamps);
  Galaxies chunk;
  chunk.stamps.resize(count * shape.count());
  chunk.rotated.resize(extras.rotation_seed ? chunk.stamps.size() : 0);
  std::vector<Structure> structures(count);
  std::vector<Origin> origins(count);
  const auto slot = [&](std::span<float> all, Index i) {
    return all.empty() ? all : all.subspan(i * shape.count(), shape.count());
  };
  std::exception_ptr fatal;  // An exception must not leave an OpenMP region.
#pragma omp parallel for schedule(dynamic, 4)
  for (Index i = 0; i < count; ++i) {
    try {
      if (stamps[i].fault.empty()) {
        origins[i] = {stamps[i].position, image_crc(stamps[i])};
        structures[i] =
            prepare_galaxy(stamps[i], recipe.preprocessing, extras, {slot(chunk.stamps, i), shape},
                           {slot(chunk.rotated, i), shape});
      }
    } catch (const UnusableGalaxy& error) {
      stamps[i].fault = error.what();
    } catch (...) {
#pragma omp critical
      fatal = std::current_exception();
    }
  }
  if (fatal) {
    std::rethrow_exception(fatal);
  }
  for (Index i = 0; i < count; ++i) {
    io::Stamp& stamp = stamps[i];
    if (!stamp.fault.empty()) {
      chunk.skipped.push_back({stamp.id, stamp.file, stamp.fault});
      continue;
    }
    if (!stamp.prepared_by.empty() && stamp.prepared_by != chunk.prepared_by) {
      require_prepared_alike(stamp, recipe.preprocessing);
      chunk.prepared_by = stamp.prepared_by;
    }
    if (chunk.size() < i) {
      std::ranges::copy(slot(chunk.stamps, i), slot(chunk.stamps, chunk.size()).begin());
      std::ranges::copy(slot(chunk.rotated, i), slot(chunk.rotated, chunk.size()).begin());
    }
    chunk.ids.push_back(std::move(stamp.id));
    chunk.flags.push_back(stamp.flags);
    chunk.origins.push_back(origins[i]);
    if (!extras.measuring.off) {
      chunk.structures.push_back(structures[i]);
    }
  }
  chunk.stamps.resize(chunk.size() * shape.count());
  chunk.rotated.resize(extras.rotation_seed ? chunk.stamps.size() : 0);
  return chunk;
}

}  // namespace

std::int64_t image_crc(const io::Stamp& stamp) {
  constexpr Index kSide = 32;
  const Image& image = stamp.image;
  const Index width = std::min(image.width, kSide);
  const Index top = std::max<Index>(image.height - kSide, 0) / 2;
  io::Checksum sum;
  for (Index y = top; y < std::min(top + kSide, image.height); ++y) {
    sum.add(std::span(image.pixels).subspan(y * image.width + (image.width - width) / 2, width));
  }
  return sum.number();
}

io::Table position_columns(std::span<const Origin> origins) {
  return {io::column_of<io::Reals>("ra", origins,
                                   [](const Origin& origin) { return origin.position.ra; }),
          io::column_of<io::Reals>("dec", origins,
                                   [](const Origin& origin) { return origin.position.dec; })};
}

const Recipe& usual_recipe_for(const io::Sources& sources) {
  std::optional<std::string> name;
  // If the file is bad, reading its images will say so.
  failure_of([&] {
    if (!sources.inputs.empty() && std::filesystem::is_regular_file(sources.inputs.front())) {
      name = io::Hdf5File::open(sources.inputs.front()).attribute(io::kPreparedAttribute);
    }
  });
  const auto found = std::ranges::find_if(recipes(), [&](const Recipe& recipe) {
    const StampMethod* method = recipe.preprocessing.method;
    return is_standardised(method) && name == method->name;
  });
  return found == recipes().end() ? default_recipe() : *found;
}

Recipe with_bands_of(const ImageSource& images, Recipe recipe) {
  recipe.network.stamp.bands = images.bands() > 1 ? images.bands() : recipe.network.stamp.bands;
  recipe.validate();
  return recipe;
}

Observation observation_of(io::Stamp& stamp, const Preprocessing& preprocessing) {
  return {std::move(stamp.image), stamp.boxed, method_of(stamp, preprocessing),
          std::move(stamp.other_bands)};
}

void stream_galaxies(const ImageSource& images, const Recipe& recipe, const GalaxySink& sink) {
  using Stamps = std::vector<io::Stamp>;
  const auto read = [&](const std::function<void(Stamps)>& hand_over) {
    Stamps stamps;
    Index pixels = 0;
    const auto collect = [&](io::Stamp stamp) {
      pixels += std::ssize(stamp.image.pixels) * (1 + std::ssize(stamp.other_bands));
      stamps.push_back(std::move(stamp));
      if (std::ssize(stamps) == kChunk || pixels >= kChunkPixels) {
        hand_over(std::exchange(stamps, {}));
        pixels = 0;
      }
    };
    images.read({collect, sink.wanted, sink.expect}, sink.shard);
    if (!stamps.empty()) {
      hand_over(std::move(stamps));
    }
  };
  read_ahead<Stamps>(read, [&](Stamps stamps) {
    sink.consume(prepare_chunk(std::move(stamps), recipe, sink.extras()));
  });
}

void require_galaxies(const ImageSource& images, const io::Ids& ids,
                      std::span<const io::Skipped> skipped) {
  if (ids.empty()) {
    refuse_all_skipped(skipped, std::ssize(skipped));
  }
  if (const auto duplicate = io::find_duplicate(ids)) {
    images.refuse_duplicate(*duplicate);
  }
}

}  // namespace vqmorph
