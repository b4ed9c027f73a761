// Spreading a user's few labels to every galaxy. They never reach a model or a tree.
#pragma once

#include "explore/discriminant.hpp"
#include "io/results/json.hpp"
#include "io/tables/categories.hpp"
#include "pipeline/codes.hpp"

namespace vqmorph {

/// The descriptors of some codes, which must outlive it, ready for any number of sets of labels.
class Labeller {
 public:
  explicit Labeller(const Codes& codes);

  [[nodiscard]] const Descriptors& directions() const { return directions_; }

  /// What one set of labels has taught.
  struct Lesson {
    std::vector<Index> rows;                   ///< Those that have labels.
    std::optional<Discriminant> discriminant;  ///< If they are of two kinds or more.
    /// For each given label, how many got each label from a fit that had not seen them.
    std::vector<io::Integers> confusion;
    std::vector<Index> suggested;  ///< The rows that are most worth labelling next.

    [[nodiscard]] double accuracy() const;
    /// The mean over the labels of the share that came out right.
    [[nodiscard]] double balanced_accuracy() const;
  };

  [[nodiscard]] Lesson learn(const io::Categories& labels, Index suggestions) const;

 private:
  const Codes* codes_;
  Descriptors directions_;
  std::vector<Index> pool_;  ///< The rows without flag 32, in an order that their ids decide.
};

struct Labelling {
  io::Table table;      ///< A row for each galaxy.
  io::Table confusion;  ///< A row for each given label, and a column for each that was predicted.
  io::Ids suggested;
  Index labelled = 0;
  double accuracy = 0;  ///< These two are cross-validated.
  double balanced_accuracy = 0;

  /// All but the table.
  [[nodiscard]] io::Json summary() const;
};

/// Throws unless the labels are of two kinds or more.
Labelling spread_labels(const Codes& codes, const io::Categories& labels, Index suggestions = 20);

/// The columns label, probability, second_label, second_probability and given, of these rows.
io::Table label_columns(const Labeller& labeller, const Discriminant& discriminant,
                        const io::Categories& labels, std::span<const Index> rows);

}  // namespace vqmorph
