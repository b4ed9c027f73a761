#pragma once

#include <map>

#include "io/results/followed_file.hpp"
#include "io/results/label_journal.hpp"
#include "io/tables/id_matcher.hpp"

namespace vqmorph::io {

/// The CSV file in which the explorer keeps a user's labels, with its journal. Each call reads it
/// afresh, and changes only cells of one question's column, so the user may edit it too. That
/// question is `label` at first.
class LabelFile {
 public:
  /// By the galaxy's row.
  using Entries = std::map<Index, std::string>;

  /// The file, as it stands against the journal.
  struct State {
    Entries labels;
    Entries gone;     ///< The journal has these, and the file no label.
    Entries changed;  ///< The journal has these, and the file another.
    /// The file has these, but they were given to other images with the same ids.
    Entries foreign;
    std::string question;
    Texts strangers;  ///< The ids of labelled rows that name no galaxy.
    Texts keys;       ///< As in the journal, with every label of `labels`.

    /// A line for each of `gone`, `changed` and `foreign` that is not empty.
    [[nodiscard]] Texts warnings(const Path& file) const;
  };

  /// The galaxies' ids and, if known, the checksums of their images must outlive it. The file need
  /// not exist yet.
  LabelFile(const Path& path, const Ids& ids, std::span<const std::int64_t> image_crcs = {});

  /// Whether the explorer has kept this file.
  static bool has_journal(const Path& path);

  [[nodiscard]] Path path() const { return file_.locate(); }
  /// `label`, and those that the journal has.
  [[nodiscard]] Texts questions();
  /// The file's own, but for its ids.
  [[nodiscard]] Texts columns();
  /// Later calls are about this one. If it is new, `read` puts it in the journal, and the first
  /// `set` gives it a column. Throws if no column could have that name.
  void turn_to(const std::string& question);
  /// Writes nothing.
  [[nodiscard]] State inspect();
  /// Also puts in the journal the labels that the user has typed into the file.
  State read();
  /// An empty label takes a galaxy's away. All is on disk when it returns, and the file is
  /// unchanged if it throws.
  State set(Entries labels, const std::string& tab = "");
  /// Whether this is the galaxy's label, and that tab was the last to write it.
  [[nodiscard]] bool stands(Index galaxy, const std::string& label, const std::string& tab);
  /// Gives a label the first digit key that is free, or takes its key away if no galaxy has it.
  State set_key(const std::string& label, bool wanted);

 private:
  using Entry = LabelJournal::Entry;
  struct Review {
    State state;
    std::vector<Entry> unrecorded;
  };

  [[nodiscard]] std::string current_bytes();
  [[nodiscard]] Review review(const std::string& bytes) const;
  void weigh(Index galaxy, const Entry& cell, Review& found) const;
  State record(Review found);
  void append(std::span<const Entry> entries, const Texts& keys);

  [[nodiscard]] Entry entry_for(Index galaxy, std::string label) const;
  [[nodiscard]] bool is_of(Index galaxy, const Entry& entry) const;
  /// The latest entry of this very image that is not disputed, or null.
  [[nodiscard]] const Entry* settled(Index galaxy) const;

  FollowedFile file_;
  Path name_;  ///< For messages.
  const Ids* ids_;
  std::span<const std::int64_t> image_crcs_;
  IdMatcher matcher_;
  LabelJournal journal_;
};

}  // namespace vqmorph::io
