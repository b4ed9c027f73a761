#pragma once

#include <cstdint>

#include "base/code_matrix.hpp"
#include "cluster/join.hpp"
#include "cluster/tree.hpp"
#include "kernels/backend.hpp"

namespace vqmorph {

enum class Linkage : std::uint8_t { kWard, kAverage, kComplete, kSingle };

struct LinkOptions {
  LinkObserver observe = [](const LinkProgress&) {};
  /// Kept for each galaxy by Ward and average linkage; 0 chooses. It changes no result.
  Index neighbours = 0;
};

/// Throws if there are too many galaxies for the method or for this machine.
void require_room_to_link(Index galaxies, Linkage method);

/// The tree that SciPy's linkage(pdist(codes, "hamming"), method) gives, up to ties, which are
/// settled by the order of the rows.
Tree link(Backend& backend, const CodeMatrix& codes, Linkage method,
          const LinkOptions& options = {});

}  // namespace vqmorph
