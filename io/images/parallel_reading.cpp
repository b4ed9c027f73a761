#include "io/images/parallel_reading.hpp"

#include <fitsio.h>

#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

/// HDF5 lets one thread in at a time at best, and CFITSIO only if it was built to.
bool suits_threads(const Path& path) {
  constexpr std::uintmax_t kLargest = 8 << 20;
  if (std::filesystem::file_size(path) > kLargest) {
    return false;
  }
  const std::string head = read_head(path, 6);
  return head == "SIMPLE" || is_packed(head)
             ? fits_is_reentrant() != 0
             : head.starts_with("\xFF\xD8") || head.starts_with("\x89PNG");
}

/// The file's galaxy. Nothing if it has more or fewer, or if anything is thrown: reading the file
/// again in its turn will say why.
std::optional<Stamp> only_galaxy(const Path& path, const StampSink& sink,
                                 const auto& read) noexcept {
  try {
    std::vector<Stamp> found;
    Index expected = 0;
    if (suits_threads(path)) {
      read({.consume = [&](Stamp stamp) { found.push_back(std::move(stamp)); },
            .wanted = [&](const std::string&) { return expected == 1; },
            .expect = [&](Index count) { expected += count; },
            .rows = sink.rows,
            .with_colours = sink.with_colours});
    }
    return found.size() == 1 ? std::optional(std::move(found.front())) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void read_in_order(Range files, const StampSink& sink,
                   const std::function<void(Index, const StampSink&)>& read,
                   const std::function<Path(Index)>& path_of) {
  const Index at_once = Index{8} * sink.readers;
  for (Index first = files.first; first < files.last; first += at_once) {
    std::vector<std::optional<Stamp>> early(std::min(at_once, files.last - first));
    if (sink.readers > 1 && early.size() > 1) {
#pragma omp parallel for schedule(dynamic) num_threads(sink.readers)
      for (Index i = 0; i < std::ssize(early); ++i) {
        early[i] = only_galaxy(path_of(first + i), sink,
                               [&](const StampSink& own) { read(first + i, own); });
      }
    }
    for (Index file = first; std::optional<Stamp>& stamp : early) {
      if (!stamp) {
        read(file, sink);
      } else if (sink.expect(1); sink.wanted(stamp->id)) {
        sink.consume(std::move(*stamp));
      }
      ++file;
    }
  }
}

}  // namespace vqmorph::io
