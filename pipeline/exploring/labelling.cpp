#include "pipeline/exploring/labelling.hpp"

#include "base/random.hpp"
#include "explore/best_rows.hpp"
#include "explore/suggestions.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxSuggestions = 1000;

struct BestTwo {
  std::int16_t first = 0;
  std::int16_t second = 0;
  float probability = 0;
  float second_probability = 0;
};

/// A label that was given stands, so the second is then the likeliest of the others.
std::vector<BestTwo> best_two(const Descriptors& directions, const Discriminant& discriminant,
                              const io::Categories& labels, std::span<const Index> rows) {
  std::vector<BestTwo> all(rows.size());
#pragma omp parallel
  {
    std::vector<float> chances(discriminant.categories);
    const auto likeliest = [&] {
      return static_cast<std::int16_t>(std::ranges::max_element(chances) - chances.begin());
    };
#pragma omp for
    for (std::size_t i = 0; i < rows.size(); ++i) {
      discriminant.predict(directions.row(rows[i]), chances);
      const std::int16_t given = labels.of[rows[i]];
      const std::int16_t first = given == io::Categories::kNone ? likeliest() : given;
      const float chance = std::exchange(chances[first], -1);
      const std::int16_t second = likeliest();
      all[i] = {first, second, given == io::Categories::kNone ? chance : 1, chances[second]};
    }
  }
  return all;
}

}  // namespace

Labeller::Labeller(const Codes& codes)
    : codes_(&codes),
      directions_(DescriptorSpace::fit(TrustedSample::of(codes), true).directions(codes)) {
  constexpr Index kPool = 20'000;
  const std::vector<bool> untrusted = untrusted_in(codes);
  io::Reals keys(codes.ids.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = untrusted[row] ? NAN : Random(hash_combine(1, codes.ids[row])).uniform();
  }
  pool_ = lowest_rows(keys, codes.ids, kPool);
}

Labeller::Lesson Labeller::learn(const io::Categories& labels, Index suggestions) const {
  constexpr Index kCandidates = 2000;
  Lesson lesson;
  for (Index row = 0; row < std::ssize(labels.of); ++row) {
    if (labels.of[row] != io::Categories::kNone) {
      lesson.rows.push_back(row);
    }
  }
  // So that neither the folds nor the rounding depend on the order of the input.
  std::ranges::sort(lesson.rows, {}, [&](Index row) {
    return std::pair(labels.of[row], std::string_view(codes_->ids[row]));
  });
  const Descriptors examples = directions_.select(lesson.rows);
  std::vector<Index> candidates;
  std::ranges::copy_if(pool_, std::back_inserter(candidates),
                       [&](Index row) { return labels.of[row] == io::Categories::kNone; });
  candidates.resize(std::min(std::ssize(candidates), kCandidates));
  std::vector<float> margins;
  if (const Index count = std::ssize(labels.names); count > 1) {
    std::vector<Index> given;
    std::ranges::transform(lesson.rows, std::back_inserter(given),
                           [&](Index row) { return labels.of[row]; });
    const Discriminant& fitted =
        lesson.discriminant.emplace(Discriminant::fit(examples, given, count));
    lesson.confusion.assign(count, io::Integers(count));
    for (std::size_t i = 0; i < given.size(); ++i) {
      ++lesson.confusion[given[i]][fitted.held_out[i]];
    }
    for (const BestTwo& best : best_two(directions_, fitted, labels, candidates)) {
      margins.push_back(best.probability - best.second_probability);
    }
  }
  std::vector<Index> spaced;  // A million labels cover no more than a few thousand of them do.
  for (Index i = 0; i < examples.rows(); i += ceil_div(examples.rows(), kCandidates)) {
    spaced.push_back(i);
  }
  for (const Index i : suggest_labelling(directions_.select(candidates), margins,
                                         examples.select(spaced), suggestions)) {
    lesson.suggested.push_back(candidates[i]);
  }
  return lesson;
}

double Labeller::Lesson::accuracy() const {
  Index right = 0;
  for (std::size_t i = 0; i < confusion.size(); ++i) {
    right += confusion[i][i];
  }
  return static_cast<double>(right) / static_cast<double>(rows.size());
}

double Labeller::Lesson::balanced_accuracy() const {
  double sum = 0;
  for (std::size_t i = 0; i < confusion.size(); ++i) {
    sum += static_cast<double>(confusion[i][i]) /
           static_cast<double>(std::reduce(confusion[i].begin(), confusion[i].end()));
  }
  return sum / static_cast<double>(confusion.size());
}

io::Table label_columns(const Labeller& labeller, const Discriminant& discriminant,
                        const io::Categories& labels, std::span<const Index> rows) {
  const std::vector<BestTwo> best = best_two(labeller.directions(), discriminant, labels, rows);
  const io::Table names{io::id_column(labels.names)};  // Integers, if they all are.
  const auto named = [&](const char* name, std::int16_t BestTwo::* which) {
    const io::Column places = io::column_of<io::Integers>("", best, which);
    return io::Column{
        name,
        std::move(io::select_rows(names, std::get<io::Integers>(places.values)).front().values)};
  };
  return {named("label", &BestTwo::first),
          io::column_of<io::Reals>("probability", best, &BestTwo::probability),
          named("second_label", &BestTwo::second),
          io::column_of<io::Reals>("second_probability", best, &BestTwo::second_probability),
          io::column_of<io::Integers>(
              "given", rows, [&](Index row) { return labels.of[row] != io::Categories::kNone; })};
}

Labelling spread_labels(const Codes& codes, const io::Categories& labels, Index suggestions) {
  if (suggestions < 0 || suggestions > kMaxSuggestions) {
    fail<InvalidOption>("`suggest` is {}, and must be from 0 to {}", suggestions, kMaxSuggestions);
  }
  codes.require_whole();
  codes.require_unique_ids();
  if (labels.of.size() != codes.ids.size()) {
    fail("the labels are of {} galaxies, and the codes of {}", labels.of.size(), codes.ids.size());
  }
  const Labeller labeller(codes);
  const Labeller::Lesson lesson = labeller.learn(labels, suggestions);
  if (!lesson.discriminant) {
    fail(
        "the column {} gives these galaxies {}; label some of another kind too, or search with "
        "similar",
        labels.column,
        labels.names.empty() ? "no label"
                             : fmt::format("only the label '{}'", labels.names.front()));
  }
  std::vector<Index> rows(codes.ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  Labelling result{io::side_by_side({io::id_column(codes.ids)},
                                    label_columns(labeller, *lesson.discriminant, labels, rows)),
                   {{"given", labels.names}},
                   {},
                   std::ssize(lesson.rows),
                   lesson.accuracy(),
                   lesson.balanced_accuracy()};
  io::Integers places(rows.size());
  for (const Index row : lesson.suggested) {
    result.suggested.push_back(codes.ids[row]);
    places[row] = std::ssize(result.suggested);
  }
  result.table.push_back({"suggested", std::move(places)});
  result.table = io::side_by_side(
      std::move(result.table),
      io::side_by_side(io::select_columns(codes.measurements, {"flags"}), codes.positions));
  for (std::size_t i = 0; i < labels.names.size(); ++i) {
    result.confusion.push_back(
        io::column_of<io::Integers>("as " + labels.names[i], lesson.confusion,
                                    [=](const io::Integers& counts) { return counts[i]; }));
  }
  return result;
}

io::Json Labelling::summary() const {
  const auto& names = std::get<io::Texts>(confusion.front().values);
  std::vector<io::Integers> matrix(names.size());
  for (const io::Column& column : std::span(confusion).subspan(1)) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      matrix[i].push_back(std::get<io::Integers>(column.values)[i]);
    }
  }
  return {{"labelled", labelled}, {"accuracy", accuracy}, {"balanced_accuracy", balanced_accuracy},
          {"labels", names},      {"confusion", matrix},  {"suggested", suggested}};
}

}  // namespace vqmorph
