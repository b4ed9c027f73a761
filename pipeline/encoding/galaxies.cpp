#include "pipeline/encoding/galaxies.hpp"

#include <omp.h>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "base/read_ahead.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/checksum.hpp"
#include "measure/psf.hpp"
#include "pipeline/compute.hpp"
#include "pipeline/encoding/skipping.hpp"
#include "pipeline/recipes/model_settings.hpp"
#include "prep/numbers.hpp"

namespace vqmorph {
namespace {

/// Galaxies as they were read, and how many of them come before each shard's end.
struct Chunk {
  std::vector<io::Stamp> stamps{};
  std::vector<Index> shard_ends{};
  Index pixels = 0;
};

/// A GPU needs thousands of galaxies at once. The CPU needs only enough to share out evenly, and
/// gains if they are still in its cache, in memory that it has used before.
bool is_full(const Chunk& chunk, const Backend& backend, Index threads) {
  constexpr Index kMostPixels = Index{64} << 20;
  constexpr Index kPixelsAThread = Index{1} << 20;
  const Index count = std::ssize(chunk.stamps);
  const bool enough = backend.shares_memory()
                          ? count >= 128 * threads || chunk.pixels >= kPixelsAThread * threads
                          : count >= 16 * backend.encoding_batch();
  return (enough && count % backend.encoding_batch() == 0) ||
         chunk.pixels >= (backend.shares_memory() ? kMostPixels / 2 : kMostPixels);
}

const StampMethod* method_of(const io::Stamp& stamp, const Preprocessing& preprocessing) {
  if (stamp.recipe.empty() || stamp.recipe == preprocessing.method->name) {
    return stamp.recipe.empty() ? nullptr : preprocessing.method;
  }
  for (const StampMethod* method : stamp_methods()) {
    if (stamp.recipe == method->name) {
      return method;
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

/// Galaxies for which the host has done all that it can alone.
struct Begun {
  std::vector<io::Stamp> read;  ///< Their pixels have gone to the jobs.
  std::vector<Index> shard_ends;
  Stamps place;
  std::vector<Origin> origins{};
  std::vector<float> stamps{};
  std::vector<StampJob> jobs{};
};

std::span<float> slot(std::span<float> all, Index i, StampShape shape) {
  return all.empty() ? all : all.subspan(i * shape.count(), shape.count());
}

Begun begin_chunk(Chunk chunk, const Recipe& recipe, Stamps place) {
  const StampShape shape = recipe.network.stamp;
  const Index count = std::ssize(chunk.stamps);
  if (place == Stamps::kResident &&
      (!is_standardised(recipe.preprocessing.method) ||
       std::ranges::any_of(chunk.stamps, [](const auto& read) { return !read.recipe.empty(); }))) {
    place = Stamps::kOnHost;
  }
  Begun begun{std::move(chunk.stamps),
              std::move(chunk.shard_ends),
              place,
              std::vector<Origin>(count),
              std::vector<float>(place == Stamps::kOnHost ? count * shape.count() : 0),
              std::vector<StampJob>(count)};
  parallel_for(count, [&](Index i) {
    io::Stamp& stamp = begun.read[i];
    const StampSpan own{slot(begun.stamps, i, shape), shape};
    if (!stamp.fault.empty()) {
      begun.jobs[i] = {.stamp = own, .fault = stamp.fault};
      return;
    }
    begun.origins[i] = {stamp.position, image_crc(stamp), stamp.catalogue_row};
    begun.jobs[i] =
        begin_stamp(observation_of(stamp, recipe.preprocessing), recipe.preprocessing, own);
  });
  return begun;
}

bool is_told_seeing(const Recipe& recipe) {
  return std::ranges::any_of(recipe.network.numbers,
                             [](const std::string& name) { return name.starts_with("seeing"); });
}

/// Gives each galaxy's PSF, and its origin its circumstances.
std::vector<Psf> note_circumstances(Begun& begun) {
  std::vector<const Imaging*> imagings(begun.read.size());
  std::ranges::transform(begun.read, imagings.begin(),
                         [](const io::Stamp& stamp) { return &stamp.imaging; });
  std::vector<Psf> psfs = psfs_of(imagings);
  for (std::size_t i = 0; i < psfs.size(); ++i) {
    const io::Stamp& stamp = begun.read[i];
    Circumstances& known = begun.origins[i].circumstances = stamp.circumstances;
    if (!is_standardised(begun.jobs[i].prepared_by)) {
      // The paper's stamps are flagged as not linear, but are as their images were.
      const bool stretched =
          stamp.recipe.empty() ? (stamp.flags & kNotLinear) != 0 : known.stretched == 1;
      known =
          circumstances_of(begun.jobs[i].prepared, psfs[i].guessed ? NAN : psfs[i].fwhm, stretched);
    }
  }
  return psfs;
}

/// In the units and the orientation of the files.
std::vector<Structure> measure_chunk(GalaxyBatch& batch, Begun& begun, std::span<const Psf> psfs,
                                     const Extras& extras, std::vector<Fitted>& fitted) {
  fitted.reserve(extras.fitted ? begun.jobs.size() : 0);
  std::vector<MeasureJob> jobs;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < begun.jobs.size(); ++i) {
    if (const StampJob& job = begun.jobs[i];
        job.fault.empty() && !is_standardised(job.prepared_by)) {
      io::Stamp& stamp = begun.read[i];
      Image* model =
          extras.fitted ? &fitted.emplace_back(Fitted{stamp.id, job.prepared.view}).model : nullptr;
      jobs.push_back(measure_job_of(stamp, job, psfs[i], model));
      places.push_back(i);
    }
  }
  std::vector<Structure> structures(begun.jobs.size());
  for (auto place = places.begin();
       Structure found : measure_structures(batch, jobs, extras.measuring.bulge_disc)) {
    // A picture's y axis points down, and the angles are of the galaxy as it is shown.
    for (double* angle : {&found.position_angle, &found.sersic_position_angle}) {
      *angle = begun.read[*place].top_down ? std::fmod(180 - *angle, 180) : *angle;
    }
    structures[*place++] = found;
  }
  return structures;
}

Galaxies finish_chunk(GalaxyBatch& batch, Begun begun, const Recipe& recipe, const Extras& extras) {
  const StampShape shape = recipe.network.stamp;
  finish_stamps(batch, begun.jobs, recipe.preprocessing,
                {begun.place == Stamps::kNone ? 0 : shape.side, shape.bands});
  Galaxies chunk;
  const std::vector<Psf> psfs = note_circumstances(begun);
  const std::vector<Structure> structures =
      extras.measuring.off ? std::vector<Structure>()
                           : measure_chunk(batch, begun, psfs, extras, chunk.fitted);
  if (extras.rotation_seed && !begun.jobs.empty()) {
    std::vector<double> angles(begun.read.size());
    std::ranges::transform(begun.read, angles.begin(),
                           [seed = *extras.rotation_seed](const io::Stamp& stamp) {
                             return Random(hash_combine(seed, stamp.id)).angle();
                           });
    chunk.rotated.resize(begun.stamps.size());
    prepare_rotated(batch, begun.jobs, recipe.preprocessing, angles, chunk.rotated);
  }
  chunk.stamps = std::move(begun.stamps);
  chunk.resident = begun.place == Stamps::kResident ? batch.resident_stamps() : View<const float>();
  const auto end_shards_at = [&](Index i) {
    const auto ending = std::ranges::equal_range(begun.shard_ends, i);
    chunk.shard_ends.insert(chunk.shard_ends.end(), ending.size(), chunk.end());
  };
  for (Index i = 0; i < std::ssize(begun.read); ++i) {
    end_shards_at(i);
    io::Stamp& stamp = begun.read[i];
    if (const std::string& fault = begun.jobs[i].fault; !fault.empty()) {
      chunk.skipped.push_back({stamp.id, stamp.file, fault});
      chunk.skipped_at.push_back(chunk.size());
      continue;
    }
    if (stamp.prepared_by.empty()) {
      stamp.flags |= begun.jobs[i].prepared.flags;
    } else if (stamp.prepared_by != chunk.prepared_by) {
      require_prepared_alike(stamp, recipe.preprocessing);
      chunk.prepared_by = stamp.prepared_by;
    }
    if (chunk.size() < i) {
      std::ranges::copy(slot(chunk.stamps, i, shape),
                        slot(chunk.stamps, chunk.size(), shape).begin());
      std::ranges::copy(slot(chunk.rotated, i, shape),
                        slot(chunk.rotated, chunk.size(), shape).begin());
    }
    if (!structures.empty()) {
      chunk.structures.push_back(structures[i]);
      stamp.flags |= (structures[i].reliable ? 0 : kUnreliableStructure) |
                     (structures[i].faint ? kLowSurfaceBrightness : 0);
    }
    append_numbers(recipe.network.numbers, begun.origins[i].circumstances, chunk.numbers);
    chunk.ids.push_back(std::move(stamp.id));
    chunk.flags.push_back(stamp.flags);
    chunk.origins.push_back(begun.origins[i]);
    chunk.slots.push_back(begun.jobs[i].slot);
  }
  end_shards_at(std::ssize(begun.read));
  for (std::vector<float>* stamps : {&chunk.stamps, &chunk.rotated}) {
    stamps->resize(stamps->empty() ? 0 : chunk.size() * shape.count());
  }
  return chunk;
}

}  // namespace

Extras extras_for_codes(std::optional<std::uint64_t> seed, Measuring measuring) {
  if (measuring.off && measuring.bulge_disc) {
    fail<InvalidOption>("`bulge_disc` is one of the measurements that `no_measure` leaves out");
  }
  return {seed ? std::optional(hash_combine(*seed, "rotation")) : std::nullopt, measuring};
}

std::int64_t image_crc(const io::Stamp& stamp) {
  constexpr Index kSide = 32;
  if (stamp.original_crc) {
    return *stamp.original_crc;
  }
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

io::Table kept_columns(const ImageSource& images, std::span<const Origin> origins) {
  std::vector<Index> rows(origins.size());
  std::ranges::transform(origins, rows.begin(), &Origin::catalogue_row);
  return io::select_rows(images.kept(), rows);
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

MeasureJob measure_job_of(io::Stamp& stamp, const StampJob& job, const Psf& psf, Image* model) {
  const Prepared& seen = job.prepared;
  stamp.imaging.crop(seen.rows.first, seen.columns.first, seen.rows.count(), seen.columns.count());
  return {&seen.view,
          psf,
          {std::move(stamp.imaging), seen.scale, job.prepared_by != nullptr, seen.border_sky,
           stamp.flux_unit},
          job.slot,
          model};
}

void stream_galaxies(const ImageSource& images, const Recipe& recipe, const GalaxySink& sink) {
  GalaxyBatch on_cpu;
  GalaxyBatch& batch = sink.batch != nullptr ? *sink.batch : on_cpu;
  const bool on_gpu = !batch.backend().shares_memory();
  const int threads = omp_get_max_threads();
  const bool with_stars = !sink.extras().measuring.off || is_told_seeing(recipe);
  const auto read = [&](const std::function<void(Chunk)>& hand_over) {
    Chunk chunk;
    io::StampSink collector{.consume = {}, .expect = sink.expect, .with_stars = with_stars};
    collector.consume = [&](io::Stamp stamp) {
      // Only now, so that a shard's end goes with its last galaxy.
      if (is_full(chunk, batch.backend(), threads)) {
        hand_over(std::exchange(chunk, {}));
      }
      chunk.pixels += std::ssize(stamp.image.pixels) * (1 + std::ssize(stamp.other_bands));
      chunk.stamps.push_back(std::move(stamp));
    };
    if (sink.wanted) {
      collector.wanted = sink.wanted;
    } else {
      // Reading a file is at most a quarter of the CPU's work on it.
      collector.readers = on_gpu ? threads : static_cast<int>(ceil_div(threads, 4));
    }
    try {
      for (const io::StampShard& shard : sink.shards) {
        images.read(collector, shard);
        chunk.shard_ends.push_back(std::ssize(chunk.stamps));
      }
    } catch (const Error&) {
      if (!chunk.shard_ends.empty()) {
        hand_over(std::move(chunk));  // The shards before the fault are finished.
      }
      throw;
    }
    hand_over(std::move(chunk));
  };
  const auto begin = [&](const std::function<void(Begun)>& next) {
    const ScopedThreads scoped(threads);
    read_ahead<Chunk>(
        read, [&](Chunk chunk) { next(begin_chunk(std::move(chunk), recipe, sink.stamps)); });
  };
  const auto finish = [&](Begun begun) {
    sink.consume(finish_chunk(batch, std::move(begun), recipe, sink.extras()));
  };
  if (images.in_memory() > 0 && images.in_memory() <= batch.backend().encoding_batch()) {
    // Starting a thread would take a good part of the time.
    read([&](Chunk chunk) { finish(begin_chunk(std::move(chunk), recipe, sink.stamps)); });
  } else if (on_gpu) {
    read_ahead<Begun>(begin, finish);  // The host begins one chunk while the GPU finishes another.
  } else {
    begin(finish);
  }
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
