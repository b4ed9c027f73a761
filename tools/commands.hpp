#pragma once

#include "explore/atlas.hpp"

namespace vqmorph {

/// The whole of each program. The Python package's commands call them too, and give a layout for
/// the maps.
int vqtrain_main(int count, const char* const* arguments);
int hcluster_main(int count, const char* const* arguments, const Layout& layout = {});

}  // namespace vqmorph
