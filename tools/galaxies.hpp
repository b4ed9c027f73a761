#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "io/results/skipped.hpp"
#include "io/stamp_reader.hpp"
#include "io/tables/ids.hpp"
#include "measure/structure.hpp"
#include "prep/prepare.hpp"
#include "tools/console.hpp"

namespace vqmorph {

/// Prepared stamps and their ids.
struct Galaxies {
  io::Ids ids;
  std::vector<float> stamps;
  std::vector<Flags> flags{};
  std::vector<io::Skipped> skipped{};
  std::string prepared_by{};  ///< The options of `vqtrain prepare`, if any of them came from it.

  [[nodiscard]] Index size() const { return std::ssize(ids); }
  [[nodiscard]] std::span<const float> stamp(Index i) const {
    return std::span(stamps).subspan(i * kStampPixels, kStampPixels);
  }
};

/// Some galaxies of a stream.
struct Chunk : Galaxies {
  std::vector<float> rotated;  ///< These two if they were asked for.
  std::vector<Structure> structures;
};

/// All but `consume` is as in StampSink, and is called on the thread that reads.
struct GalaxySink {
  std::function<void(const Chunk&)> consume;  ///< Gets a few hundred at a time, in order.
  decltype(io::StampSink::wanted) wanted = io::StampSink().wanted;
  decltype(io::StampSink::expect) expect = io::StampSink().expect;
  io::StampShard shard{};
  /// Asks for a copy of each galaxy, rotated by an angle that depends on this and its id alone.
  std::optional<std::uint64_t> rotation_seed{};
  /// Asks for each galaxy's structure, allowing for this seeing.
  std::optional<double> measure{};
};

/// Reads galaxies on another thread, and prepares them. Those that cannot be used are skipped.
void stream_galaxies(const io::StampReader& reader, const Preprocessing& preprocessing,
                     const GalaxySink& sink);

/// At most `size` galaxies: those whose ids hash lowest, wherever in the input they are.
struct Sampling {
  Index size = INT64_MAX;
  std::uint64_t seed = 0;
};

struct Sample : Galaxies {
  Index out_of = 0;  ///< Not counting those known to be unusable.
};

/// Throws if an id occurs twice among those kept, or if there is none.
Sample load_galaxies(const io::StampReader& reader, const Preprocessing& preprocessing,
                     const Console& console, Sampling sampling = {});

/// Throws unless this many stamps fit in memory.
void require_room_for_stamps(Index count);

}  // namespace vqmorph
