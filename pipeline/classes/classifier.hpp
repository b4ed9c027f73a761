#pragma once

#include <optional>

#include "base/observer.hpp"
#include "cluster/centres.hpp"
#include "explore/atlas.hpp"
#include "io/results/codes_file.hpp"

namespace vqmorph {

/// What puts new galaxies in existing classes.
struct Classifier {
  std::optional<Centres> centres;      ///< None if the classes are too many to have them.
  std::optional<Hierarchy> hierarchy;  ///< If the method has splits to follow.
  io::Provenance provenance;
  io::Integers sizes{};          ///< Of each class. Trees of the first release have none.
  std::optional<Atlas> atlas{};  ///< Older trees have none, and so give no anomaly.

  /// Throws unless it can assign these codes, which `name` stands for in the message.
  void require_same_model(const io::CodesFile& codes, const io::Path& name,
                          const Observer& observer) const;
  /// The table of docs/classes.md, a row for each galaxy.
  [[nodiscard]] io::Table assign(const io::CodesFile& codes) const;

 private:
  [[nodiscard]] const Centres& required_centres() const;
};

}  // namespace vqmorph
