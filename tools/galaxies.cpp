#include "tools/galaxies.hpp"

#include <atomic>
#include <queue>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "base/read_ahead.hpp"

namespace vqmorph {
namespace {

/// A multiple of the encoder's batch.
constexpr Index kChunk = 256;

Galaxies prepare_chunk(std::vector<io::Stamp> chunk, const Preprocessing& preprocessing,
                       std::optional<std::uint64_t> turn_seed) {
  const Index count = std::ssize(chunk);
  Galaxies galaxies{{},
                    std::vector<float>(count * kStampPixels),
                    std::vector<float>(turn_seed ? count * kStampPixels : 0),
                    std::vector<Outline>(count)};
  std::vector<std::string> faults(count);  // An exception must not leave an OpenMP region.
#pragma omp parallel for schedule(dynamic, 8)
  for (Index i = 0; i < count; ++i) {
    try {
      auto& [id, file, image, recipe] = chunk[i];
      const auto stamp = std::span(galaxies.stamps).subspan(i * kStampPixels, kStampPixels);
      galaxies.outlines[i] = prepare_stamp(image, recipe, preprocessing, stamp);
      if (turn_seed) {
        prepare_turned(std::move(image), recipe, preprocessing, Random(mix(*turn_seed, id)).angle(),
                       stamp, std::span(galaxies.turned).subspan(i * kStampPixels, kStampPixels));
      }
    } catch (const std::exception& error) {
      faults[i] = error.what();
    }
  }
  for (Index i = 0; i < count; ++i) {
    if (!faults[i].empty()) {
      fail("{}: galaxy {} cannot be used: {}", chunk[i].file, chunk[i].id, faults[i]);
    }
    galaxies.ids.push_back(chunk[i].id);
  }
  return galaxies;
}

class Reservoir {
 public:
  explicit Reservoir(Sampling sampling) : sampling_(sampling) {}

  /// The place that the galaxy takes, perhaps from another, unless it is left out.
  std::optional<Index> offer(const std::string& id) {
    const std::uint64_t key = mix(sampling_.seed, id);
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

void stream_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                     const GalaxySink& sink) {
  using Chunk = std::vector<io::Stamp>;
  const auto read = [&](const std::function<void(Chunk)>& hand_over) {
    Chunk chunk;
    const auto collect = [&](io::Stamp stamp) {
      if (stamp.id.empty()) {
        fail("{}: a galaxy's id is empty", stamp.file);
      }
      chunk.push_back(std::move(stamp));
      if (std::ssize(chunk) == kChunk) {
        hand_over(std::exchange(chunk, {}));
      }
    };
    io::read_stamps(sources.inputs, sources.options,
                    {collect, sink.wanted, sink.expect, sink.rows});
    if (!chunk.empty()) {
      hand_over(std::move(chunk));
    }
  };
  read_ahead<Chunk>(read, [&](Chunk chunk) {
    sink.consume(prepare_chunk(std::move(chunk), preprocessing, sink.turn_seed));
  });
}

Sample load_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                     const Console& console, Sampling sampling) {
  Sample all;
  Progress progress(console, "reading", 0);
  // One galaxy a file, until a file says otherwise.
  std::atomic<Index> least = std::ssize(io::list_image_files(sources.inputs));
  const auto expect = [&](Index count) {
    require_room_for_stamps(std::min(count, sampling.size));
    least += count - 1;
    require_room_for_stamps(std::min(least.load(), sampling.size));
  };
  // The reader runs ahead, so it has a reservoir of its own, which makes the same choices.
  Reservoir ahead(sampling);
  Reservoir reservoir(sampling);
  Index read = 0;
  const auto keep = [&](const Galaxies& chunk) {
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
        all.stamps.resize(all.size() * kStampPixels);
        all.ids[*place] = chunk.ids[i];
        std::ranges::copy(chunk.stamp(i), &all.stamps[*place * kStampPixels]);
      }
    }
    progress.update(read += chunk.size());
  };
  stream_galaxies(
      sources, preprocessing,
      {keep, [&](const std::string& id) { return ahead.offer(id).has_value(); }, expect});
  if (all.size() == 0) {
    fail("{}: holds no galaxies", sources.inputs.front().string());
  }
  if (const auto duplicate = io::find_duplicate(all.ids)) {
    io::refuse_duplicate(sources.inputs, sources.options, *duplicate);
  }
  all.out_of = least;
  return all;
}

}  // namespace vqmorph
