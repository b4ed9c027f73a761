#pragma once

#include <cstdint>
#include <vector>

#include "cluster/classify.hpp"
#include "report/montage.hpp"
#include "tools/galaxies.hpp"

namespace vqmorph {

/// Random members of each cluster, read again from their files.
class Montages {
 public:
  /// No one looks through more pictures than this; later clusters get none.
  static constexpr Index kMostClusters = 500;

  Montages(const io::StampReader& reader, const io::Ids& ids, const Classes& classes,
           std::uint64_t seed);
  Montages(const Montages&) = delete;
  Montages& operator=(const Montages&) = delete;
  ~Montages() = default;

  /// How many of the chosen galaxies the sources lack.
  [[nodiscard]] Index missing() const { return missing_; }

  /// Writes overview.png and montages/cluster_NNN.png.
  void write(const io::Path& folder) const;

 private:
  Galaxies shown_;
  std::vector<Tiles> tiles_;
  Index missing_ = 0;
};

}  // namespace vqmorph
