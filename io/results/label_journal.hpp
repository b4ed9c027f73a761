#pragma once

#include <span>
#include <unordered_map>

#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Every label that a file of labels has held, with the image that it was given to. It is JSON, an
/// entry a line, and is only ever appended to. docs/files.md has the format. An object of this
/// class sees the lines of one question, which is a column of that file.
class LabelJournal {
 public:
  /// That of a line which names none.
  static constexpr const char* kFirstQuestion = "label";

  explicit LabelJournal(std::string question = kFirstQuestion) : question_(std::move(question)) {}

  struct Entry {
    std::string id;
    std::string label;  ///< Empty if it was taken away.
    std::optional<std::int64_t> image_crc{};
    std::string tab{};  ///< Of the browser, if the label was given in one.
    /// It was found in the file in place of another, and the user has not said which stands.
    bool disputed = false;
  };

  /// The journal's file, for a file of labels that is not a link.
  static Path beside(Path labels) { return labels += ".journal"; }
  /// JSON holds only UTF-8, so other bytes come back as U+FFFD.
  static std::string as_recorded(const std::string& text);

  /// Reads what has been appended since the last call. A line that is damaged is passed over.
  void catch_up(const Path& path);
  /// They are on disk when it returns. `keys` replaces the list of labels, if it is given.
  void append(const Path& path, std::span<const Entry> entries,
              const std::optional<Texts>& keys = {});

  [[nodiscard]] const std::string& question() const { return question_; }
  /// All that the journal has, in the order in which they were first asked.
  [[nodiscard]] const Texts& questions() const { return questions_; }
  /// The oldest comes first.
  [[nodiscard]] std::span<const Entry> of(const std::string& id) const;
  [[nodiscard]] const auto& by_id() const { return entries_; }
  /// The labels in the order of their digit keys. A key that is free has an empty one.
  [[nodiscard]] const Texts& keys() const { return keys_; }

 private:
  void take(std::string_view line);

  std::string question_;
  Texts questions_{kFirstQuestion};
  std::unordered_map<std::string, std::vector<Entry>> entries_;
  Texts keys_;
  std::string read_;   ///< The whole lines so far.
  bool torn_ = false;  ///< A write was cut off in the middle of the last line.
};

}  // namespace vqmorph::io
