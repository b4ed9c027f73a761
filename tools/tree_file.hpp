#pragma once

#include <optional>
#include <string>

#include "cluster/centres.hpp"
#include "cluster/classify.hpp"
#include "io/files.hpp"
#include "io/results/provenance.hpp"
#include "io/tables/table.hpp"

namespace vqmorph {

void write_tree(const io::Path& path, const std::string& method, const Classes& classes,
                const io::Table& members, const io::Provenance& provenance,
                const std::optional<Centres>& centres);

/// What `assign` needs of a tree.h5.
struct SavedClasses {
  Centres centres;
  io::Provenance provenance;
  std::optional<Hierarchy> hierarchy{};  ///< Of the divisive method.

  [[nodiscard]] std::vector<Assignment> assign(const CodeMatrix& codes) const {
    return centres.assign(codes, hierarchy ? hierarchy->place(codes) : std::vector<Placement>());
  }
};

SavedClasses read_classes(const io::Path& path);

}  // namespace vqmorph
