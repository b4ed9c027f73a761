#pragma once

#include "io/images/stamps.hpp"

namespace vqmorph::io {

/// Gives the sink what read(file, a sink) finds in each of the files, in their order. If the sink
/// allows several readers, small files of one galaxy are read side by side.
void read_in_order(Range files, const StampSink& sink,
                   const std::function<void(Index, const StampSink&)>& read,
                   const std::function<Path(Index)>& path_of);

}  // namespace vqmorph::io
