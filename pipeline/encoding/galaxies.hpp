#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/circumstances.hpp"
#include "base/observer.hpp"
#include "io/results/skipped.hpp"
#include "io/stamp_reader.hpp"
#include "measure/structure.hpp"
#include "pipeline/recipe.hpp"

namespace vqmorph {

/// Files, as `ImageSource({.inputs = {"cutouts/"}})`, or an array, by `ImageSource::from_array`.
using ImageSource = io::StampReader;

/// Of the structural measurements that go with the codes.
struct Measuring {
  bool off = false;
  bool bulge_disc = false;
};

/// What else to make of each galaxy while its image is at hand.
struct Extras {
  /// Asks for a copy that is rotated by an angle that depends on this and its id alone.
  std::optional<std::uint64_t> rotation_seed{};
  Measuring measuring{.off = true};
  bool fitted = false;  ///< Asks for the images that were measured, and their models.
};

/// What the rows of a codes file need of each galaxy, beside its stamp. With no seed there are no
/// rotated copies.
Extras extras_for_codes(std::optional<std::uint64_t> seed, Measuring measuring);

/// Where a stamp came from.
struct Origin {
  io::SkyPoint position;
  std::int64_t image_crc = 0;
  Index catalogue_row = 0;
  Circumstances circumstances{};
};

/// Of the central pixels, as they were read. A prepared stamp has that of its original.
std::int64_t image_crc(const io::Stamp& stamp);

/// The columns ra and dec.
io::Table position_columns(std::span<const Origin> origins);

/// Those of the images' catalogue that go into the results.
io::Table kept_columns(const ImageSource& images, std::span<const Origin> origins);

/// A galaxy as it was measured, which may be binned, and its fitted profile on the same pixels.
struct Fitted {
  std::string id;
  Image image{};
  Image model{};
};

/// The default, unless the first input holds stamps that only another recipe can use.
const Recipe& usual_recipe_for(const io::Sources& sources);

/// The recipe with room for the images' bands, if they are several. Throws unless it is valid.
Recipe with_bands_of(const ImageSource& images, Recipe recipe);

/// Prepared stamps and their ids.
struct Galaxies {
  io::Ids ids;
  std::vector<float> stamps;
  std::vector<Flags> flags{};
  std::vector<io::Skipped> skipped{};
  std::string prepared_by{};     ///< The options, as JSON, if any were read as prepared stamps.
  std::vector<float> rotated{};  ///< These two if Extras asked for them.
  std::vector<Structure> structures{};
  std::vector<Origin> origins{};
  std::vector<Fitted> fitted{};
  std::vector<float> numbers{};  ///< Those that the recipe names, for each galaxy.
  /// In place of `stamps`, the back end's own, and each galaxy's row in those. They last only while
  /// a sink consumes them.
  View<const float> resident{};
  std::vector<Index> slots{};
  std::vector<Index> skipped_at{};  ///< For each that was skipped, how many were kept before it.

  /// How many galaxies come before a place, and how many that were skipped.
  struct Place {
    Index row = 0;
    Index skipped = 0;
  };
  std::vector<Place> shard_ends{};

  [[nodiscard]] Index size() const { return std::ssize(ids); }
  [[nodiscard]] Examples examples() const { return {stamps, numbers}; }
  [[nodiscard]] Place end() const { return {size(), std::ssize(skipped)}; }
};

/// Takes the stamp's pixels. Throws if they were prepared by a method that this program lacks.
Observation observation_of(io::Stamp& stamp, const Preprocessing& preprocessing);

/// Takes the stamp's imaging. The job is finished, and not of a stamp that was standardised before.
MeasureJob measure_job_of(io::Stamp& stamp, const StampJob& job, const Psf& psf, Image* model);

/// Where a sink wants the stamps. Any that the host makes stay on the host. With none, the recipe
/// must be one that standardises.
enum class Stamps : std::uint8_t { kOnHost, kResident, kNone };

struct GalaxySink {
  std::function<void(Galaxies)> consume;  ///< Gets a chunk of them at a time, in order.
  /// Asked before each chunk is prepared. Rotated copies need the stamps on the host.
  std::function<Extras()> extras = [] { return Extras(); };
  std::vector<io::StampShard> shards{io::StampShard()};
  /// These two are as in StampSink, and are called on the thread that reads. With no `wanted`,
  /// several threads may read files.
  decltype(io::StampSink::wanted) wanted{};
  decltype(io::StampSink::expect) expect = io::StampSink().expect;
  GalaxyBatch* batch = nullptr;  ///< That does the arithmetic; by default one on the CPU.
  Stamps stamps = Stamps::kOnHost;
};

/// Reads galaxies on another thread, and prepares them. Those that cannot be used are skipped.
void stream_galaxies(const ImageSource& images, const Recipe& recipe, const GalaxySink& sink);

/// Throws unless there is a galaxy, and each id occurs once.
void require_galaxies(const ImageSource& images, const io::Ids& ids,
                      std::span<const io::Skipped> skipped);

}  // namespace vqmorph
