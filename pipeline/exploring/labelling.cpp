#include "pipeline/exploring/labelling.hpp"

#include <unordered_set>

#include "base/random.hpp"
#include "explore/best_rows.hpp"
#include "explore/suggestions.hpp"
#include "io/tables/id_matcher.hpp"
#include "pipeline/exploring/codes_source.hpp"
#include "report/statistics.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxSuggestions = 1000;
constexpr Index kOneDrawnIn = 4;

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

/// The labels, for those of the other galaxies that are the very same images.
io::Categories carried_over(const Codes& codes, const io::Categories& labels, const Codes& other) {
  io::Categories carried{labels.column, labels.names,
                         std::vector(other.ids.size(), io::Categories::kNone)};
  if (codes.image_crcs.empty() || other.image_crcs.empty()) {
    return carried;
  }
  const io::IdMatcher matcher(other.ids);
  for (std::size_t row = 0; row < labels.of.size(); ++row) {
    const auto same = labels.of[row] == io::Categories::kNone
                          ? std::nullopt
                          : matcher.find_exactly(codes.ids[row]);
    if (same && other.image_crcs[*same] == codes.image_crcs[row]) {
      carried.of[*same] = labels.of[row];
    }
  }
  return carried;
}

}  // namespace

SampleAccuracy SampleAccuracy::of(Index right, Index drawn) {
  constexpr double kZ = 1.96;
  if (drawn == 0) {
    return {};
  }
  const auto k = static_cast<double>(right);
  const auto n = static_cast<double>(drawn);
  const double middle = (k + kZ * kZ / 2) / (n + kZ * kZ);
  const double half = wilson_half_width(right, drawn, kZ);
  return {drawn, k / n, std::max(middle - half, 0.0), std::min(middle + half, 1.0)};
}

SampleAccuracy SampleAccuracy::of_rest(Index all, Index labelled, Index wrong) const {
  if (drawn == 0 || labelled == all) {
    return {};
  }
  const auto without = [&](double accuracy) {
    const double errors = (1 - accuracy) * static_cast<double>(all) - static_cast<double>(wrong);
    return std::clamp(1 - errors / static_cast<double>(all - labelled), 0.0, 1.0);
  };
  return {drawn, without(value), without(low), without(high)};
}

io::Json SampleAccuracy::as_json() const {
  return {{"drawn", drawn},
          {"accuracy", drawn > 0 ? io::Json(value) : io::Json()},
          {"low", low},
          {"high", high}};
}

Labeller::Labeller(const Codes& codes, bool with_measurements)
    : codes_(&codes),
      space_(DescriptorSpace::fit(TrustedSample::of(codes), with_measurements)),
      directions_(space_.directions(codes)),
      untrusted_(untrusted_in(codes)) {
  constexpr Index kPool = 20'000;
  io::Reals keys(codes.ids.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = untrusted_[row] ? NAN : Random(hash_combine(1, codes.ids[row])).uniform();
  }
  pool_ = lowest_rows(keys, codes.ids, kPool);
  drawn_ = pool_.size() / kOneDrawnIn;
}

std::span<const Index> Labeller::seen_of_draw(const io::Categories& labels) const {
  constexpr std::size_t kMostPassedOver = 5;
  std::size_t seen = 0;
  for (std::size_t i = 0; i < drawn_ && i <= seen + kMostPassedOver; ++i) {
    seen = labels.of[pool_[i]] == io::Categories::kNone ? seen : i + 1;
  }
  return draw().first(seen);
}

Labeller::Lesson Labeller::learn(const io::Categories& labels, Index suggestions) const {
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
  if (labels.names.size() > 1) {
    fit(labels, lesson);
  }
  if (suggestions > 0) {
    suggest(labels, suggestions, lesson);
  }
  return lesson;
}

void Labeller::fit(const io::Categories& labels, Lesson& lesson) const {
  const Index count = std::ssize(labels.names);
  std::vector<Index> given;
  std::ranges::transform(lesson.rows, std::back_inserter(given),
                         [&](Index row) { return labels.of[row]; });
  const Discriminant& fitted =
      lesson.discriminant.emplace(Discriminant::fit(directions_.select(lesson.rows), given, count));
  const std::span<const Index> seen = seen_of_draw(labels);
  const std::unordered_set<Index> fair(seen.begin(), seen.end());
  Index drawn = 0;
  Index right = 0;
  Index labelled = 0;
  Index wrong = 0;
  lesson.confusion.assign(count, io::Integers(count));
  for (std::size_t i = 0; i < given.size(); ++i) {
    ++lesson.confusion[given[i]][fitted.held_out[i]];
    const Index miss = given[i] == fitted.held_out[i] ? 0 : 1;
    if (!untrusted_[lesson.rows[i]]) {
      ++labelled;
      wrong += miss;
    }
    if (fair.contains(lesson.rows[i])) {
      ++drawn;
      right += 1 - miss;
    }
  }
  lesson.whole = SampleAccuracy::of(right, drawn);
  lesson.rest = lesson.whole.of_rest(std::ranges::count(untrusted_, false), labelled, wrong);
}

void Labeller::suggest(const io::Categories& labels, Index count, Lesson& lesson) const {
  constexpr Index kCandidates = 2000;
  const auto unlabelled = [&](std::span<const Index> rows, Index most) {
    std::vector<Index> found;
    std::ranges::copy_if(rows, std::back_inserter(found),
                         [&](Index row) { return labels.of[row] == io::Categories::kNone; });
    found.resize(std::min(std::ssize(found), most));
    return found;
  };
  const std::vector<Index> candidates = unlabelled(std::span(pool_).subspan(drawn_), kCandidates);
  const std::vector<Index> drawn =
      unlabelled(draw().subspan(seen_of_draw(labels).size()),
                 std::max(count / kOneDrawnIn, count - std::ssize(candidates)));
  std::vector<float> margins;
  if (lesson.discriminant) {
    for (const BestTwo& best : best_two(directions_, *lesson.discriminant, labels, candidates)) {
      margins.push_back(best.probability - best.second_probability);
    }
  }
  std::vector<Index> spaced;  // A million labels cover no more than a few thousand of them do.
  for (Index i = 0; i < std::ssize(lesson.rows);
       i += ceil_div(std::ssize(lesson.rows), kCandidates)) {
    spaced.push_back(lesson.rows[i]);
  }
  std::vector<Index>& all = lesson.suggested;
  for (const Index i : suggest_labelling(directions_.select(candidates), margins,
                                         directions_.select(spaced), count - std::ssize(drawn))) {
    all.push_back(candidates[i]);
  }
  for (Index i = 0; i < std::ssize(drawn); ++i) {
    all.insert(all.begin() + std::min((i + 1) * kOneDrawnIn - 1, std::ssize(all)), drawn[i]);
  }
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

io::Table label_columns(const Descriptors& directions, const Discriminant& discriminant,
                        const io::Categories& labels, std::span<const Index> rows) {
  const std::vector<BestTwo> best = best_two(directions, discriminant, labels, rows);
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

Labelling spread_labels(const Codes& codes, const io::Categories& labels, Index suggestions,
                        const Codes* other) {
  if (suggestions < 0 || suggestions > kMaxSuggestions) {
    fail<InvalidOption>("`suggest` is {}, and must be from 0 to {}", suggestions, kMaxSuggestions);
  }
  codes.require_whole();
  codes.require_unique_ids();
  if (labels.of.size() != codes.ids.size()) {
    fail("the labels are of {} galaxies, and the codes of {}", labels.of.size(), codes.ids.size());
  }
  const Codes& target = other == nullptr ? codes : *other;
  if (other != nullptr) {
    CodesSource(*other).require_same_model(codes);
  }
  // What one of the two samples lacks must not be learnt from.
  const Labeller labeller(
      codes, other == nullptr || io::find_cells<io::Reals>(other->measurements, "gini") != nullptr);
  const Labeller::Lesson lesson = labeller.learn(labels, other == nullptr ? suggestions : 0);
  if (!lesson.discriminant) {
    fail(
        "the column {} gives these galaxies {}; label some of another kind too, or search with "
        "similar",
        labels.column,
        labels.names.empty() ? "no label"
                             : fmt::format("only the label '{}'", labels.names.front()));
  }
  std::vector<Index> rows(target.ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  const io::Table spread =
      other == nullptr ? label_columns(labeller.directions(), *lesson.discriminant, labels, rows)
                       : label_columns(labeller.space().directions(*other), *lesson.discriminant,
                                       carried_over(codes, labels, *other), rows);
  Labelling result{io::side_by_side({io::id_column(target.ids)}, spread),
                   {{"given", labels.names}},
                   {},
                   std::ssize(lesson.rows),
                   lesson.accuracy(),
                   lesson.balanced_accuracy(),
                   other == nullptr ? lesson.rest : lesson.whole};
  io::Integers places(rows.size());
  for (const Index row : lesson.suggested) {
    result.suggested.push_back(codes.ids[row]);
    places[row] = std::ssize(result.suggested);
  }
  result.table.push_back({"suggested", std::move(places)});
  result.table = io::side_by_side(
      std::move(result.table),
      io::side_by_side(io::select_columns(target.measurements, {"flags"}), target.positions));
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
  return {
      {"labelled", labelled},      {"accuracy", accuracy}, {"balanced_accuracy", balanced_accuracy},
      {"labels", names},           {"confusion", matrix},  {"suggested", suggested},
      {"sample", sample.as_json()}};
}

}  // namespace vqmorph
