#include "pipeline/training/sample.hpp"

#include <atomic>
#include <queue>

#include "base/memory.hpp"
#include "base/random.hpp"

namespace vqmorph {
namespace {

class Reservoir {
 public:
  explicit Reservoir(const Sampling& sampling) : sampling_(sampling) {}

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

void require_room_for_stamps(Index count, StampShape shape) {
  require_memory(static_cast<double>(count) * static_cast<double>(shape.count()) * sizeof(float),
                 fmt::format("the stamps of {} galaxies", count));
}

Sample load_sample(const ImageSource& images, const Recipe& recipe, const Sampling& sampling,
                   const Observer& observer) {
  const Index pixels = recipe.network.stamp.count();
  const Index told = std::ssize(recipe.network.numbers);
  Sample all;
  all.has_extras = sampling.max_with_extras > 0;
  std::atomic<Index> least = images.expected();
  const auto expect = [&](Index count) {
    least += count - 1;
    require_room_for_stamps(std::min(least.load(), sampling.size), recipe.network.stamp);
  };
  expect(1);
  // The reader runs ahead, with a reservoir of its own to spare it most of the pixels.
  Reservoir ahead(sampling);
  std::atomic<Index> offered = 0;
  const auto wanted = [&](const std::string& id) {
    ++offered;
    return ahead.offer(id).has_value();
  };
  const auto drop_extras_if_too_many = [&] {
    if (std::max(least.load(), offered.load()) >
        std::min(sampling.size, sampling.max_with_extras)) {
      all.has_extras = false;
      all.rotated = std::vector<float>();
      all.structures = std::vector<Structure>();
    }
    return all.has_extras ? sampling.extras : Extras();
  };
  Reservoir reservoir(sampling);
  Index read = 0;
  const auto keep = [&](const Galaxies& chunk) {
    if (all.stamps.capacity() < all.stamps.size() + chunk.stamps.size()) {
      // Growing needs the old and the new memory at once, so a large sample gets it all early.
      const Index known = least;
      all.stamps.reserve(
          (known > sampling.size / 4 ? sampling.size : std::max(known, 3 * all.size() / 2)) *
          pixels);
      all.rotated.reserve(all.has_extras ? std::min<std::size_t>(all.stamps.capacity(),
                                                                 sampling.max_with_extras * pixels)
                                         : 0);
    }
    for (Index i = 0; i < chunk.size(); ++i) {
      if (const std::optional<Index> place = reservoir.offer(chunk.ids[i])) {
        all.ids.resize(std::max(all.size(), *place + 1));
        all.flags.resize(all.size());
        all.origins.resize(all.size());
        all.stamps.resize(all.size() * pixels);
        all.numbers.resize(all.size() * told);
        std::copy_n(chunk.numbers.begin() + i * told, told, all.numbers.begin() + *place * told);
        all.ids[*place] = chunk.ids[i];
        all.flags[*place] = chunk.flags[i];
        all.origins[*place] = chunk.origins[i];
        std::copy_n(&chunk.stamps[i * pixels], pixels, &all.stamps[*place * pixels]);
      }
    }
    all.rotated.insert(all.rotated.end(), chunk.rotated.begin(), chunk.rotated.end());
    all.structures.insert(all.structures.end(), chunk.structures.begin(), chunk.structures.end());
    all.skipped.insert(all.skipped.end(), chunk.skipped.begin(), chunk.skipped.end());
    all.prepared_by = chunk.prepared_by.empty() ? all.prepared_by : chunk.prepared_by;
    observer.report({"reading", read += chunk.size()});
  };
  observer.warn_of(images.notes());
  observer.report({"reading"});
  stream_galaxies(
      images, recipe,
      {.consume = keep, .extras = drop_extras_if_too_many, .wanted = wanted, .expect = expect});
  drop_extras_if_too_many();
  observer.warn_of(images.take_findings());
  require_galaxies(images, all.ids, all.skipped);
  all.out_of = offered - std::ssize(all.skipped);
  return all;
}

}  // namespace vqmorph
