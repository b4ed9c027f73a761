#include "pipeline/redshift.hpp"

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "io/formats/hdf5_file.hpp"
#include "measure/psf.hpp"
#include "pipeline/encoding/skipping.hpp"
#include "pipeline/moved_galaxy.hpp"

namespace vqmorph {
namespace {

constexpr Index kLeastSide = 64;
constexpr Index kMostSide = 512;

void require_in_range(const ImageSource& images, const RedshiftOptions& options) {
  const auto require = [](const char* name, double value, double low, double high) {
    if (std::isnan(value) || value < low || value > high) {
      fail<InvalidOption>("`{}` is {}, and must be from {} to {}", name, value, low, high);
    }
  };
  require("to", options.to, 1e-4, kMaxRedshift);
  if (options.from != 0 || images.kept().empty()) {
    require("from", options.from, 1e-4, options.to);
  } else if (!std::holds_alternative<io::Reals>(images.kept().front().values)) {
    fail("the catalogue's column {} does not hold redshifts", images.kept().front().name);
  }
  require("to_seeing", options.to_seeing, 0, 30);
  require("to_pixel_scale", options.to_pixel_scale, 0, 1e3);
  require("to_noise", options.to_noise, 0, 1e30);
  require("evolution", options.evolution, -5, 5);
  if (images.bands() > 1) {
    fail<InvalidOption>("galaxies are moved in one `band` at a time");
  }
}

void require_movable(const io::Stamp& stamp, const Psf& psf, const RedshiftOptions& options) {
  if ((stamp.flags & kNotLinear) != 0) {
    fail("{}: is a picture or a prepared stamp, and only linear flux can be moved", stamp.file);
  }
  if (psf.guessed) {
    fail("{}: its PSF is unknown; give `psf` or `seeing`", stamp.file);
  }
  if (options.to_pixel_scale > 0 && std::isnan(stamp.imaging.pixel_scale)) {
    fail("{}: `to_pixel_scale` needs the size of its own pixels; give `pixel_scale`", stamp.file);
  }
}

Move move_of(const io::Stamp& stamp, const Psf& psf, double from, const RedshiftOptions& options) {
  if (std::isnan(from) || from <= 0 || from > options.to) {
    fail<UnusableGalaxy>("its redshift is {}, and must be over 0 and at most {}", from, options.to);
  }
  const double coarser =
      options.to_pixel_scale > 0 ? options.to_pixel_scale / stamp.imaging.pixel_scale : 1;
  const double dimming = std::pow((1 + from) / (1 + options.to), 4) *
                         std::pow(10, 0.4 * options.evolution * (options.to - from));
  const double shrink = coarser * angular_distance(options.to) / angular_distance(from);
  if (shrink < 0.1) {
    fail<UnusableGalaxy>("it would be enlarged over ten times");
  }
  return {shrink, dimming * coarser * coarser,
          options.to_seeing > 0 ? options.to_seeing : psf.fwhm / coarser,
          options.to_noise / stamp.flux_unit};
}

}  // namespace

Redshifted redshift(const ImageSource& images, const RedshiftOptions& options,
                    const Observer& observer) {
  require_in_range(images, options);
  Redshifted all;
  std::vector<MovedGalaxy> galaxies;
  std::vector<double> units;
  double widest = 0;
  std::pair<std::shared_ptr<const PsfImage>, Psf> last;
  const auto take = [&](io::Stamp stamp) {
    observer.report({"reading", std::ssize(galaxies)});
    try {
      if (!stamp.fault.empty()) {
        fail<UnusableGalaxy>("{}", stamp.fault);
      }
      if (!last.first || last.first != stamp.imaging.psf) {
        last = {stamp.imaging.psf, psf_of(stamp.imaging)};
      }
      require_movable(stamp, last.second, options);
      const double from =
          options.from > 0 ? options.from
                           : std::get<io::Reals>(images.kept().front().values)[stamp.catalogue_row];
      const Move move = move_of(stamp, last.second, from, options);
      all.side = std::max(all.side,
                          galaxies.emplace_back(std::move(stamp.image), last.second, move).side());
      widest = std::max(widest, move.seeing);
      units.push_back(stamp.flux_unit);
      all.ids.push_back(stamp.id);
    } catch (const UnusableGalaxy& fault) {
      all.skipped.push_back({stamp.id, stamp.file, fault.what()});
    }
    all.side = std::clamp(all.side, kLeastSide, kMostSide);
    require_memory(static_cast<double>(std::ssize(galaxies) * all.side * all.side) * 12,
                   "the moved galaxies");
  };
  observer.warn_of(images.notes());
  images.read({.consume = take, .with_stars = true});
  observer.warn_of(images.take_findings());
  require_galaxies(images, all.ids, all.skipped);
  name_skipped(observer, all.skipped);

  all.psf_side = 2 * std::llround(std::ceil(5 * widest)) + 1;
  all.pixels.resize(galaxies.size() * all.side * all.side);
  all.psfs.resize(galaxies.size() * all.psf_side * all.psf_side);
  constexpr Index kChunk = 256;
  for (Index first = 0; first < std::ssize(galaxies); first += kChunk) {
    observer.report({"moving", first, std::ssize(galaxies)});
    parallel_for(std::min(kChunk, std::ssize(galaxies) - first), [&](Index offset) {
      const Index i = first + offset;
      Random random(hash_combine(hash_combine(options.seed, "redshift"), all.ids[i]));
      std::ranges::transform(galaxies[i].observe(all.side, random).pixels,
                             &all.pixels[i * all.side * all.side],
                             [&](float pixel) { return static_cast<float>(pixel * units[i]); });
      std::ranges::copy(galaxies[i].psf(all.psf_side).pixels,
                        &all.psfs[i * all.psf_side * all.psf_side]);
    });
  }
  return all;
}

Redshifted write_redshifted(const ImageSource& images, const RedshiftOptions& options,
                            const io::Destination& to, const Observer& observer) {
  const io::Path skipped = io::skipped_table_of(to.path);
  const io::Outputs outputs = io::Outputs::one_file(to.path, images.all_files(), to.force, skipped);
  Redshifted all = redshift(images, options, observer);
  const Index count = std::ssize(all.ids);
  const Json how{{"from", options.from},           {"to", options.to},
                 {"to_seeing", options.to_seeing}, {"to_pixel_scale", options.to_pixel_scale},
                 {"to_noise", options.to_noise},   {"evolution", options.evolution}};
  outputs.write(
      [&](const io::Path& folder) {
        io::Hdf5File file = io::Hdf5File::create(folder / to.path.filename());
        file.write("images", {count, all.side, all.side}, std::span<const float>(all.pixels));
        file.write("psf", {count, all.psf_side, all.psf_side}, std::span<const float>(all.psfs));
        file.write(io::id_column(all.ids));
        file.record({how.dump(), options.seed});
        file.close();
        io::append_skipped(folder / skipped.filename(), all.skipped);
      },
      observer);
  count_skipped(observer, std::ssize(all.skipped), skipped);
  observer.note("wrote {} galaxies to {}", count, to.path.string());
  return all;
}

}  // namespace vqmorph
