#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "io/files.hpp"

namespace vqmorph::io {

/// The files that a command leaves in a folder. They are written to a hidden folder on the same
/// file system and then renamed, so a failure leaves the old results or none, never part of a file.
class Outputs {
 public:
  struct Plan {
    Path folder;
    /// The last is put in place last, so where it is there, the rest are too, and are of its run.
    std::vector<Path> names;
    /// Shell patterns of further results, whose number varies. Old ones are removed.
    std::vector<Path> patterns{};
    std::vector<Path> inputs{};  ///< Never replaced, even with `force`.
    bool force = false;
  };

  /// Throws now, before any work is done, if the results could not or must not be written.
  explicit Outputs(Plan plan);

  /// `companion` is a file in the same folder that goes with it.
  static Outputs one_file(const Path& file, std::vector<Path> inputs, bool force,
                          const Path& companion = {});

  /// `produce` writes the results into the folder that it is given. An interrupt waits for it.
  void write(const std::function<void(const Path&)>& produce) const;

  [[nodiscard]] const Path& folder() const { return plan_.folder; }

 private:
  [[nodiscard]] std::vector<Path> existing() const;
  void move_in(const Path& staging) const;

  Plan plan_;
};

}  // namespace vqmorph::io
