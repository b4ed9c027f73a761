#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/observer.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

/// Where a result goes: a file or a folder.
struct Destination {
  Path path;
  bool force = false;  ///< Replace an earlier result.
};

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

  /// A one-file result that has no inputs to spare. `produce` writes the file that it is given.
  static void write_one(const Destination& to, const std::function<void(const Path&)>& produce,
                        const Observer& observer = {});

  /// `produce` writes the results into the folder that it is given. It is the observer's
  /// `uninterrupted` work.
  void write(const std::function<void(const Path&)>& produce, const Observer& observer = {}) const;

  [[nodiscard]] const Path& folder() const { return plan_.folder; }

 private:
  [[nodiscard]] std::vector<Path> existing() const;
  void stage_and_move(const std::function<void(const Path&)>& produce) const;
  void move_in(const Path& staging) const;

  Plan plan_;
};

}  // namespace vqmorph::io
