#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "io/codes_file.hpp"
#include "prep/prepare.hpp"
#include "tools/console.hpp"

namespace vqmorph {

/// Prepared stamps and their ids.
struct Galaxies {
  io::Ids ids;
  std::vector<float> stamps;
  std::vector<float> turned{};  ///< These two only in a stream, and this only if it was asked for.
  std::vector<Outline> outlines{};

  [[nodiscard]] Index size() const { return std::ssize(ids); }
  [[nodiscard]] std::span<const float> stamp(Index i) const {
    return std::span(stamps).subspan(i * kStampPixels, kStampPixels);
  }

  void append(const Galaxies& more) {
    ids.insert(ids.end(), more.ids.begin(), more.ids.end());
    stamps.insert(stamps.end(), more.stamps.begin(), more.stamps.end());
  }
};

/// All but `consume` is as in StampSink, and is called on the thread that reads.
struct GalaxySink {
  std::function<void(const Galaxies&)> consume;  ///< Gets a few hundred at a time, in order.
  decltype(io::StampSink::wanted) wanted = io::StampSink().wanted;
  decltype(io::StampSink::expect) expect = io::StampSink().expect;
  Range rows{};
  /// Asks for a copy of each galaxy, turned by an angle that depends on this and its id alone.
  std::optional<std::uint64_t> turn_seed{};
};

/// Reads the galaxies of `sources` on another thread, and prepares them. Throws, naming the file,
/// if one cannot be used.
void stream_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                     const GalaxySink& sink);

/// At most `size` galaxies: those whose ids hash lowest, wherever in the input they are.
struct Sampling {
  Index size = INT64_MAX;
  std::uint64_t seed = 0;
};

struct Sample : Galaxies {
  Index out_of = 0;
};

/// Throws if an id occurs twice among those kept, or if there is none.
Sample load_galaxies(const io::Sources& sources, const Preprocessing& preprocessing,
                     const Console& console, Sampling sampling = {});

/// Throws unless this many stamps fit in memory.
void require_room_for_stamps(Index count);

}  // namespace vqmorph
