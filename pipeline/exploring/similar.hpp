#pragma once

#include <optional>
#include <string>

#include "pipeline/exploring/codes_source.hpp"

namespace vqmorph {

struct SimilarOptions {
  io::Ids examples{};  ///< These two are ids of the codes.
  io::Ids unlike{};
  Codes more_examples{};  ///< From elsewhere, such as images that the same model has just encoded.
  Index count = 10;
  /// "code" for the Hamming distance, or "shape" for the descriptors' cosine similarity. By
  /// default it is "code" if there is one example and nothing unlike it.
  std::string by{};
  std::optional<CodesSource> search{};  ///< Other codes, to look among in place of the first.
};

struct Similar {
  io::Table table;         ///< The best first.
  io::CodesFile matches;   ///< The same rows.
  io::CodesFile examples;  ///< Those that were named by id.
};

/// The galaxies that are most like all the examples together. Those named by id are left out.
Similar find_similar(const CodesSource& codes, const SimilarOptions& options,
                     const Observer& observer = {});

}  // namespace vqmorph
