#include "tools/galaxies.hpp"

#include <atomic>
#include <queue>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "base/read_ahead.hpp"
#include "tools/saved_model.hpp"
#include "tools/skipping.hpp"

namespace vqmorph {
namespace {

/// A multiple of the encoder's batch.
constexpr Index kChunk = 256;

/// Of large images fewer are taken, so that a chunk stays within 128 MiB.
constexpr Index kChunkPixels = Index{32} << 20;

/// Stamps that were prepared in one way must not pass for those of another. The paper's are only
/// clipped, and so can serve the contrast recipe as images.
void require_prepared_alike(const io::Stamp& stamp, const Preprocessing& wanted) {
  if (stamp.recipe == kPaperRecipe && wanted.recipe == kContrastRecipe) {
    return;
  }
  const Json stored = Json::parse(stamp.prepared_by, nullptr, false);
  const std::string changes = differences(
      stored.is_object() ? stored.value("preprocessing", Json()) : Json(), as_json(wanted));
  if (!changes.empty()) {
    fail("{}: was prepared with other options ({}); give the original images", stamp.file, changes);
  }
}

/// The contrast recipe's own stamps have lost their size, shape and profile.
Structure measure(const io::Stamp& stamp, const Prepared& prepared, double seeing) {
  return stamp.recipe == kContrastRecipe
             ? Structure()
             : measure_structure(prepared.view, {seeing, prepared.scale, !stamp.recipe.empty()});
}

Chunk prepare_chunk(std::vector<io::Stamp> stamps, const Preprocessing& preprocessing,
                    const GalaxySink& sink) {
  const std::optional<std::uint64_t> rotation_seed = sink.rotation_seed;
  const Index count = std::ssize(stamps);
  Chunk chunk;
  chunk.stamps.resize(count * kStampPixels);
  chunk.rotated.resize(rotation_seed ? count * kStampPixels : 0);
  std::vector<Structure> structures(count);
  const auto slot = [](std::vector<float>& all, Index i) {
    return std::span(all).subspan(i * kStampPixels, kStampPixels);
  };
  std::exception_ptr fatal;  // An exception must not leave an OpenMP region.
#pragma omp parallel for schedule(dynamic, 4)
  for (Index i = 0; i < count; ++i) {
    io::Stamp& stamp = stamps[i];
    if (!stamp.fault.empty()) {
      continue;
    }
    try {
      const Prepared prepared = prepare_stamp(std::move(stamp.image), stamp.recipe, preprocessing,
                                              slot(chunk.stamps, i), stamp.boxed);
      stamp.flags |= stamp.prepared_by.empty() ? prepared.flags : 0;
      if (sink.measure) {
        structures[i] = measure(stamp, prepared, *sink.measure);
        stamp.flags |= structures[i].reliable ? 0 : kUnreliableStructure;
      }
      if (rotation_seed) {
        prepare_rotated(prepared.view, stamp.recipe, preprocessing,
                        Random(hash_combine(*rotation_seed, stamp.id)).angle(),
                        slot(chunk.stamps, i), slot(chunk.rotated, i));
      }
    } catch (const std::runtime_error& error) {
      stamp.fault = error.what();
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
      require_prepared_alike(stamp, preprocessing);
      chunk.prepared_by = stamp.prepared_by;
    }
    for (std::vector<float>* all : {&chunk.stamps, &chunk.rotated}) {
      if (!all->empty() && chunk.size() < i) {
        std::ranges::copy(slot(*all, i), slot(*all, chunk.size()).begin());
      }
    }
    chunk.ids.push_back(std::move(stamp.id));
    chunk.flags.push_back(stamp.flags);
    chunk.structures.push_back(structures[i]);
  }
  chunk.stamps.resize(chunk.size() * kStampPixels);
  chunk.rotated.resize(rotation_seed ? chunk.stamps.size() : 0);
  return chunk;
}

class Reservoir {
 public:
  explicit Reservoir(Sampling sampling) : sampling_(sampling) {}

  /// The place that the galaxy takes, perhaps from another, unless it is left out.
  std::optional<Index> offer(const std::string& id) {
    const std::uint64_t key = hash_combine(sampling_.seed, id);
    Index place = std::ssize(kept_);
    if (place == sampling_.size) {
      if (key >= kept_.top().first) {
        return std::nullopt;
      }
      place = kept_.top().second;
      kept_.pop();
    }
    kept_.emplace(key, place);
    return place;
  }

 private:
  Sampling sampling_;
  std::priority_queue<std::pair<std::uint64_t, Index>> kept_;
};

}  // namespace

void require_room_for_stamps(Index count) {
  require_memory(static_cast<double>(count) * kStampPixels * sizeof(float),
                 fmt::format("the stamps of {} galaxies", count));
}

void stream_galaxies(const io::StampReader& reader, const Preprocessing& preprocessing,
                     const GalaxySink& sink) {
  using Stamps = std::vector<io::Stamp>;
  const auto read = [&](const std::function<void(Stamps)>& hand_over) {
    Stamps stamps;
    Index pixels = 0;
    const auto collect = [&](io::Stamp stamp) {
      pixels += std::ssize(stamp.image.pixels);
      stamps.push_back(std::move(stamp));
      if (std::ssize(stamps) == kChunk || pixels >= kChunkPixels) {
        hand_over(std::exchange(stamps, {}));
        pixels = 0;
      }
    };
    reader.read({collect, sink.wanted, sink.expect}, sink.shard);
    if (!stamps.empty()) {
      hand_over(std::move(stamps));
    }
  };
  read_ahead<Stamps>(read, [&](Stamps stamps) {
    sink.consume(prepare_chunk(std::move(stamps), preprocessing, sink));
  });
}

Sample load_galaxies(const io::StampReader& reader, const Preprocessing& preprocessing,
                     const Console& console, Sampling sampling) {
  Sample all;
  Progress progress(console, "reading", 0);
  std::atomic<Index> least = reader.expected();
  const auto expect = [&](Index count) {
    least += count - 1;
    require_room_for_stamps(std::min(least.load(), sampling.size));
  };
  expect(1);
  // The reader runs ahead, with a reservoir of its own to spare it most of the pixels.
  Reservoir ahead(sampling);
  Index offered = 0;
  const auto wanted = [&](const std::string& id) {
    ++offered;
    return ahead.offer(id).has_value();
  };
  Reservoir reservoir(sampling);
  Index read = 0;
  const auto keep = [&](const Chunk& chunk) {
    if (all.stamps.capacity() < all.stamps.size() + chunk.stamps.size()) {
      // Growing needs the old and the new memory at once, so a large sample gets it all early.
      const Index known = least;
      all.stamps.reserve(
          (known > sampling.size / 4 ? sampling.size : std::max(known, 3 * all.size() / 2)) *
          kStampPixels);
    }
    for (Index i = 0; i < chunk.size(); ++i) {
      if (const std::optional<Index> place = reservoir.offer(chunk.ids[i])) {
        all.ids.resize(std::max(all.size(), *place + 1));
        all.flags.resize(all.size());
        all.stamps.resize(all.size() * kStampPixels);
        all.ids[*place] = chunk.ids[i];
        all.flags[*place] = chunk.flags[i];
        std::ranges::copy(chunk.stamp(i), &all.stamps[*place * kStampPixels]);
      }
    }
    all.skipped.insert(all.skipped.end(), chunk.skipped.begin(), chunk.skipped.end());
    all.prepared_by = chunk.prepared_by.empty() ? all.prepared_by : chunk.prepared_by;
    progress.update(read += chunk.size());
  };
  stream_galaxies(reader, preprocessing, {keep, wanted, expect});
  if (all.size() == 0) {
    refuse_all_skipped(all.skipped, std::ssize(all.skipped));
  }
  if (const auto duplicate = io::find_duplicate(all.ids)) {
    reader.refuse_duplicate(*duplicate);
  }
  all.out_of = offered - std::ssize(all.skipped);
  return all;
}

}  // namespace vqmorph
