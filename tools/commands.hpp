#pragma once

namespace vqmorph {

/// The whole of each program. The Python package's commands call them too.
int vqtrain_main(int count, const char* const* arguments);
int hcluster_main(int count, const char* const* arguments);

}  // namespace vqmorph
