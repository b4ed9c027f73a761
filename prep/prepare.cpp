#include "prep/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "prep/missing.hpp"
#include "prep/rotate.hpp"

namespace vqmorph {
namespace {

void noting_fault(StampJob& job, const auto& work) {
  try {
    work();
  } catch (const UnusableGalaxy& error) {
    job.fault = error.what();
    job.framing.reset();
  }
}

void copy_finished(const Observation& galaxy, StampSpan stamp) {
  const auto [side, bands] = stamp.shape;
  for (Index band = 0; band < bands; ++band) {
    const Image& plane = band == 0 ? galaxy.image : galaxy.other_bands[band - 1];
    if (plane.height != side || plane.width != side || has_missing(plane)) {
      fail<UnusableGalaxy>("its file is marked as prepared, but it is not {0}x{0} finite numbers",
                           side);
    }
    for (Index i = 0; i * bands < std::ssize(stamp.values); ++i) {
      stamp.values[i * bands + band] = plane.pixels[i];
    }
  }
}

GalaxyBatch::Entry entry_of(const Prepared& views, const StampJob& job) {
  return {&views.view, job.prepared_by != nullptr, views.other_views};
}

}  // namespace

const StampMethod kContrastStamps{.name = "contrast"};
const StampMethod kFisheyeStamps{.name = "types", .fisheye = true};

StampStyle style_of(const Preprocessing& settings) {
  return {settings.deblend, settings.stretch, settings.resize, settings.round,
          settings.method->fisheye};
}

StampJob begin_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
  if (const Index found = 1 + std::ssize(galaxy.other_bands); found != stamp.shape.bands) {
    fail("the network takes images of {} bands, and these have {}", stamp.shape.bands, found);
  }
  StampJob job{stamp, galaxy.prepared_by};
  noting_fault(job, [&] {
    if (const Image& image = galaxy.image; std::min(image.height, image.width) < kMinImageSide) {
      fail<UnusableGalaxy>("it is {0}x{1} pixels, under the least, {2}x{2}", image.height,
                           image.width, kMinImageSide);
    }
    if (is_standardised(galaxy.prepared_by)) {
      copy_finished(galaxy, stamp);
      job.prepared.view = std::move(galaxy.image);
    } else if (is_standardised(settings.method)) {
      job.framing.emplace(std::move(galaxy), job.prepared);
    } else {
      job.prepared = settings.method->prepare(std::move(galaxy), settings, stamp);
    }
  });
  return job;
}

void finish_stamps(GalaxyBatch& batch, std::span<StampJob> jobs, const Preprocessing& settings,
                   StampShape shape) {
  for (bool first = true;; first = false) {
    std::vector<StampJob*> waiting;
    std::vector<GalaxyBatch::Entry> entries;
    for (StampJob& job : jobs) {
      if (job.framing) {
        job.slot = first ? std::ssize(waiting) : job.slot;
        waiting.push_back(&job);
        entries.emplace_back(entry_of(job.prepared, job)).slot = job.slot;
      }
    }
    if (waiting.empty()) {
      break;
    }
    const std::span found = first ? batch.standardise(entries, style_of(settings), shape)
                                  : batch.standardise_again(entries);
    parallel_for(std::ssize(waiting), [&](Index i) {
      StampJob& job = *waiting[i];
      noting_fault(job, [&] {
        if (job.framing && job.framing->accept(found[job.slot], job.prepared)) {
          job.framing.reset();
        }
      });
    });
  }
  for (const StampJob& job : jobs) {
    if (job.slot != GalaxyBatch::kNoSlot && !job.stamp.values.empty()) {
      std::ranges::copy(batch.stamps().subspan(job.slot * shape.count(), shape.count()),
                        job.stamp.values.begin());
    }
  }
}

Prepared prepare_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
  thread_local GalaxyBatch batch;
  StampJob job = begin_stamp(std::move(galaxy), settings, stamp);
  finish_stamps(batch, {&job, 1}, settings,
                {stamp.values.empty() ? 0 : stamp.shape.side, stamp.shape.bands});
  if (!job.fault.empty()) {
    fail<UnusableGalaxy>("{}", job.fault);
  }
  return std::move(job.prepared);
}

void prepare_rotated(GalaxyBatch& batch, std::span<const StampJob> jobs,
                     const Preprocessing& settings, std::span<const double> angles,
                     std::span<float> rotated) {
  const StampShape shape = jobs.front().stamp.shape;
  // Where stamps are standardised, a copy must start from the view.
  std::vector<Prepared> copies(jobs.size());
  parallel_for(std::ssize(jobs), [&](Index i) {
    if (jobs[i].fault.empty() && is_standardised(settings.method) &&
        !is_standardised(jobs[i].prepared_by)) {
      copies[i].view = rotate_image(jobs[i].prepared.view, angles[i]);
      for (const Image& band : jobs[i].prepared.other_views) {
        copies[i].other_views.push_back(rotate_image(band, angles[i]));
      }
    }
  });
  std::vector<GalaxyBatch::Entry> entries;
  std::vector<Index> places(jobs.size(), -1);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!copies[i].view.pixels.empty()) {
      places[i] = std::ssize(entries);
      entries.push_back(entry_of(copies[i], jobs[i]));
    }
  }
  const std::span found = batch.standardise(entries, style_of(settings), shape);
  const std::span stamps = batch.stamps();
  parallel_for(std::ssize(jobs), [&](Index i) {
    const std::span copy = rotated.subspan(i * shape.count(), shape.count());
    // A galaxy that barely stands out from the sky may not in its copy, which must not lose it.
    if (places[i] >= 0 && found[places[i]].peak != 0) {
      std::ranges::copy(stamps.subspan(places[i] * shape.count(), shape.count()), copy.begin());
    } else if (jobs[i].fault.empty()) {
      rotate_stamp(jobs[i].stamp.values, angles[i], {copy, shape});
    }
  });
}

}  // namespace vqmorph
