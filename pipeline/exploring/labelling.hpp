// Spreading a user's few labels to every galaxy. They never reach a model or a tree.
#pragma once

#include "explore/discriminant.hpp"
#include "io/results/json.hpp"
#include "io/tables/categories.hpp"
#include "pipeline/codes.hpp"

namespace vqmorph {

/// The accuracy to expect of some galaxies, from the labels of galaxies that were drawn at random.
struct SampleAccuracy {
  Index drawn = 0;
  double value = NAN;
  double low = 0;  ///< These two are Wilson's 95% interval.
  double high = 1;

  static SampleAccuracy of(Index right, Index drawn);
  /// Of what is left of `all` those galaxies without the `labelled` ones, of which `wrong` came out
  /// wrong. Suggestions take out the hard ones, so the rest are easier.
  [[nodiscard]] SampleAccuracy of_rest(Index all, Index labelled, Index wrong) const;
  [[nodiscard]] io::Json as_json() const;
};

/// The descriptors of some codes, which must outlive it, ready for any number of sets of labels.
class Labeller {
 public:
  explicit Labeller(const Codes& codes, bool with_measurements = true);

  [[nodiscard]] const DescriptorSpace& space() const { return space_; }
  /// Galaxies in a random order, which are suggested only in that order. So the labels of its first
  /// ones are a fair sample, and no record of how they were chosen is needed.
  [[nodiscard]] std::span<const Index> draw() const { return std::span(pool_).first(drawn_); }
  [[nodiscard]] const Descriptors& directions() const { return directions_; }

  /// What one set of labels has taught.
  struct Lesson {
    std::vector<Index> rows;                   ///< Those that have labels.
    std::optional<Discriminant> discriminant;  ///< If they are of two kinds or more.
    /// For each given label, how many got each label from a fit that had not seen them.
    std::vector<io::Integers> confusion;
    SampleAccuracy whole;  ///< Of the galaxies without flag 32,
    SampleAccuracy rest;   ///< and of those among them that have no label.
    /// The rows that are most worth labelling next. Every fourth is from the draw.
    std::vector<Index> suggested;

    [[nodiscard]] double accuracy() const;
    /// The mean over the labels of the share that came out right.
    [[nodiscard]] double balanced_accuracy() const;
  };

  [[nodiscard]] Lesson learn(const io::Categories& labels, Index suggestions) const;

 private:
  /// The part of the draw that has been gone through. The user may have passed over a few.
  [[nodiscard]] std::span<const Index> seen_of_draw(const io::Categories& labels) const;
  void fit(const io::Categories& labels, Lesson& lesson) const;
  void suggest(const io::Categories& labels, Index count, Lesson& lesson) const;

  const Codes* codes_;
  DescriptorSpace space_;
  Descriptors directions_;
  std::vector<bool> untrusted_;
  std::vector<Index> pool_;  ///< The rows without flag 32, in an order that their ids decide.
  std::size_t drawn_ = 0;
};

struct Labelling {
  io::Table table;      ///< A row for each galaxy.
  io::Table confusion;  ///< A row for each given label, and a column for each that was predicted.
  io::Ids suggested;
  Index labelled = 0;
  double accuracy = 0;  ///< These two are cross-validated.
  double balanced_accuracy = 0;
  SampleAccuracy sample;  ///< Of the table's galaxies that have no label and no flag 32.

  /// All but the table.
  [[nodiscard]] io::Json summary() const;
};

/// Throws unless the labels are of two kinds or more. With `other` codes of the same model, the
/// table is of those, and nothing is suggested.
Labelling spread_labels(const Codes& codes, const io::Categories& labels, Index suggestions = 20,
                        const Codes* other = nullptr);

/// The columns label, probability, second_label, second_probability and given, of these rows.
io::Table label_columns(const Descriptors& directions, const Discriminant& discriminant,
                        const io::Categories& labels, std::span<const Index> rows);

}  // namespace vqmorph
