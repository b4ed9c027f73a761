#include "tools/galaxies.hpp"

#include <unordered_set>

#include "base/error.hpp"
#include "base/memory.hpp"

namespace vqmorph {
namespace {

/// A multiple of the encoder's batch.
constexpr Index kChunk = 256;

Galaxies prepare_chunk(std::vector<io::Stamp>& chunk, const Preprocessing& preprocessing) {
  const Index count = std::ssize(chunk);
  Galaxies galaxies{{}, std::vector<float>(count * kStampPixels)};
  std::vector<std::string> faults(count);  // An exception must not leave an OpenMP region.
#pragma omp parallel for schedule(dynamic, 8)
  for (Index i = 0; i < count; ++i) {
    try {
      prepare_stamp(std::move(chunk[i].image), chunk[i].sky_removed, preprocessing,
                    std::span(galaxies.stamps).subspan(i * kStampPixels, kStampPixels));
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
  chunk.clear();
  return galaxies;
}

}  // namespace

void require_room_for_stamps(Index count) {
  require_memory(static_cast<double>(count) * kStampPixels * sizeof(float),
                 fmt::format("the stamps of {} galaxies", count));
}

void stream_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                     const GalaxySink& sink) {
  std::vector<io::Stamp> chunk;
  std::unordered_set<std::string> seen;
  const auto consume = [&](io::Stamp stamp) {
    if (stamp.id.empty()) {
      fail("{}: a galaxy's id is empty", stamp.file);
    }
    if (!seen.insert(stamp.id).second) {
      fail("{}: the id {} occurs twice in the input", stamp.file, stamp.id);
    }
    chunk.push_back(std::move(stamp));
    if (std::ssize(chunk) == kChunk) {
      sink.consume(prepare_chunk(chunk, preprocessing));
    }
  };
  io::read_stamps(sources.inputs, sources.options, {consume, sink.wanted, sink.expect});
  if (!chunk.empty()) {
    sink.consume(prepare_chunk(chunk, preprocessing));
  }
  if (seen.empty()) {
    fail("{}: holds none of the galaxies needed", sources.inputs.front().string());
  }
}

Galaxies load_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                       const Console& console) {
  Galaxies all;
  Progress progress(console, "reading", 0);
  // Room for one galaxy a file, then for each stack: a vector that doubles needs twice the memory.
  Index files_left = std::ssize(io::list_image_files(sources.inputs));
  Index announced = 0;
  const auto expect = [&](Index count) {
    require_room_for_stamps(count);
    announced += count;
    const Index least = announced + --files_left;
    require_room_for_stamps(least);
    if (static_cast<std::size_t>(least * kStampPixels) > all.stamps.capacity()) {
      all.stamps.reserve((least + (files_left > 0 ? least / 2 : 0)) * kStampPixels);
    }
  };
  const auto append = [&](const Galaxies& chunk) {
    all.append(chunk);
    progress.update(all.size());
  };
  stream_galaxies(sources, preprocessing, {.consume = append, .expect = expect});
  return all;
}

}  // namespace vqmorph
