#include <algorithm>
#include <cmath>

#include "io/images/frames.hpp"

namespace vqmorph::io {
namespace {

/// Galaxies wait in blocks of up to 128 MiB, so that a frame is opened once for all that it has in
/// a block, however the catalogue is ordered.
constexpr Index kBlockPixels = Index{32} << 20;
constexpr Index kBlockRows = 16384;

struct Request {
  Stamp stamp;
  Placement placement;
  Index side = 0;
};

/// As astropy's Cutout2D rounds.
Range span_about(double centre, Index side) {
  const auto first = static_cast<Index>(std::ceil(centre - static_cast<double>(side) / 2));
  return {first, first + side};
}

void read_block(const Frames& frames, std::vector<Request> block, const StampSink& sink) {
  std::vector<Request*> by_frame;
  for (Request& request : block) {
    if (request.stamp.fault.empty()) {
      by_frame.push_back(&request);
    }
  }
  std::ranges::sort(by_frame, {}, [](const Request* request) {
    return std::pair(request->placement.frame, request->placement.at.y);
  });
  std::optional<FitsFile> file;
  for (Request* request : by_frame) {
    const Frame& frame = frames.frames[request->placement.frame];
    request->stamp.fault = fault_of([&] {
      if (!file || file->name() != frame.file) {
        file.emplace(FitsFile::open(frame.file));
      }
      request->stamp.image = read_window(*file, frame.hdu, frame.plane,
                                         span_about(request->placement.at.y, request->side),
                                         span_about(request->placement.at.x, request->side));
    });
  }
  for (Request& request : block) {
    sink.consume(std::move(request.stamp));
  }
}

}  // namespace

void read_cutouts(const Frames& frames, const Path& path, const Catalogue& catalogue,
                  const ReadOptions& options, const StampSink& sink) {
  const Range rows = sink.rows.within(std::ssize(catalogue.entries));
  for (const Stamp& file : frames.unusable) {
    if (rows.first == 0 && sink.wanted(file.id)) {
      sink.consume(file);
    }
  }
  std::vector<Request> block;
  Index pixels = 0;
  for (Index row = rows.first; row < rows.last; ++row) {
    const Catalogue::Entry& entry = catalogue.entries[row];
    if (!sink.wanted(entry.id)) {
      continue;
    }
    Request request{{entry.id, path, {}, entry.position_fault}, frames.placements[row]};
    Stamp& stamp = request.stamp;
    if (request.placement.frame >= 0) {
      const Frame& frame = frames.frames[request.placement.frame];
      stamp.file = frame.file;
      stamp.flags = frame.hdu.flags();
      stamp.boxed = options.box > 0 || catalogue.box_radii > 0;
      stamp.fault = fault_of([&] {
        const Index fixed = options.box > 0 ? options.box : kUsualView;
        request.side = catalogue.box_radii > 0 ? catalogue.box_of(entry, frame.pixel_scale) : fixed;
      });
    } else if (stamp.fault.empty()) {
      stamp.fault =
          fmt::format("its position, {:.5f} {:+.5f}, is on no frame", entry.ra, entry.dec);
    }
    pixels += request.side * request.side;
    block.push_back(std::move(request));
    if (pixels >= kBlockPixels || std::ssize(block) == kBlockRows) {
      read_block(frames, std::exchange(block, {}), sink);
      pixels = 0;
    }
  }
  read_block(frames, std::move(block), sink);
}

}  // namespace vqmorph::io
