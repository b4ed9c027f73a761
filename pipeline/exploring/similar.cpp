#include "pipeline/exploring/similar.hpp"

#include <map>
#include <set>

#include "cluster/hamming_index.hpp"
#include "explore/best_rows.hpp"
#include "explore/descriptors.hpp"
#include "io/formats/csv.hpp"
#include "io/unicode.hpp"

namespace vqmorph {
namespace {

using Wanted = CodesSource::Wanted;

/// Notes the rows of some ids, as the parts of a file pass.
class RowFinder {
 public:
  RowFinder(const CodesSource& codes, const SimilarOptions& options) : codes_(&codes) {
    for (const io::Ids* ids : {&options.examples, &options.unlike}) {
      for (const std::string& id : *ids) {
        // An id may be pasted from one of our own tables.
        rows_[io::composed(id)] = rows_[io::composed(io::unguard_formula(id))] = kAbsent;
      }
    }
  }

  void offer(const io::Ids& ids, Index first) {
    for (Index row = first; const std::string& id : ids) {
      if (const auto found = rows_.find(io::composed(id));
          found != rows_.end() && std::exchange(found->second, row) != kAbsent) {
        fail("{}: the id {} occurs twice", codes_->first().name(), id);
      }
      ++row;
    }
  }

  [[nodiscard]] bool has(const std::string& id) const {
    return rows_.at(io::composed(id)) != kAbsent;
  }

  /// Each once. Throws unless all have passed.
  [[nodiscard]] std::vector<Index> rows_of(const io::Ids& ids) const {
    std::set<Index> rows;
    for (const std::string& id : ids) {
      if (!has(id) && !has(io::unguard_formula(id))) {
        fail("{}: has no galaxy {} (its ids are like '{}')", codes_->first().name(), id,
             codes_->first().ids.front());
      }
      rows.insert(rows_.at(io::composed(has(id) ? id : io::unguard_formula(id))));
    }
    return {rows.begin(), rows.end()};
  }

 private:
  static constexpr Index kAbsent = -1;

  const CodesSource* codes_;
  std::map<std::string, Index, std::less<>> rows_;
};

double mean_mismatches(std::span<const Code> code, const CodeMatrix& examples) {
  Index count = 0;
  for (std::size_t i = 0; i < examples.values.size(); ++i) {
    count += code[i % code.size()] != examples.values[i] ? 1 : 0;
  }
  return static_cast<double>(count) / static_cast<double>(examples.rows());
}

/// Searches for one code in parts that may pass before it is known.
class HammingSearch {
 public:
  HammingSearch(const CodesSource& codes, Index count) : codes_(&codes), count_(count) {}

  void offer(const CodeMatrix& part, Range rows) {
    constexpr Index kMaxHeld = 1 << 23;  // 256 MiB of the default codes. Any more are read again.
    const auto largest =
        static_cast<Code>(std::clamp<Index>(codes_->first().codebook - 1, 1, 65535));
    waiting_.emplace_back(rows, query_.rows() > 0 || rows.last <= kMaxHeld
                                    ? std::optional(HammingIndex(part, largest))
                                    : std::nullopt);
    search();
  }

  void set_query(CodeMatrix query) {
    query_ = std::move(query);
    search();
  }

  /// With all that tie for the last place.
  [[nodiscard]] std::vector<Index> rows() {
    keep_nearest(matches_, count_, true);
    std::vector<Index> found;
    std::ranges::transform(matches_, std::back_inserter(found), &HammingIndex::Match::row);
    return found;
  }

 private:
  void search() {
    for (; query_.rows() > 0 && !waiting_.empty(); waiting_.pop_back()) {
      auto& [rows, index] = waiting_.back();
      if (!index || !index->takes(query_)) {
        index.emplace(codes_->read(rows, Wanted::kCodes).codes, std::ranges::max(query_.values));
      }
      const auto found = index->nearest(query_, count_, true);
      for (const auto [mismatches, row] : found.front()) {
        matches_.push_back({mismatches, rows.first + row});
      }
      if (std::ssize(matches_) > room_) {
        keep_nearest(matches_, count_, true);
        room_ = 2 * std::ssize(matches_);
      }
    }
  }

  const CodesSource* codes_;
  Index count_;
  Index room_ = 0;
  CodeMatrix query_;
  std::vector<std::pair<Range, std::optional<HammingIndex>>> waiting_;
  std::vector<HammingIndex::Match> matches_;
};

Similar by_code(const CodesSource& codes, const SimilarOptions& options, const Observer& observer) {
  const CodesSource& searched = options.search ? *options.search : codes;
  const bool among_own = !options.search && !options.examples.empty();
  HammingSearch search(searched, options.count + (among_own ? 1 : 0));
  RowFinder finder(codes, options);
  for (const Range rows : options.examples.empty() ? std::vector<Range>() : codes.parts()) {
    const io::CodesFile part = codes.read(rows, Wanted::kCodes);
    finder.offer(part.ids, rows.first);
    if (among_own) {
      if (const auto at = std::ranges::find(part.ids, options.examples.front());
          at != part.ids.end()) {
        search.set_query(part.codes.select(std::array{at - part.ids.begin()}));
      }
      search.offer(part.codes, rows);
    }
    observer.report({"searching", rows.last});
  }
  const std::vector<Index> own = finder.rows_of(options.examples);
  Similar found{{}, {}, codes.select(own)};
  const CodeMatrix& query = own.empty() ? options.more_examples.codes : found.examples.codes;
  search.set_query(query);
  for (const Range rows : among_own ? std::vector<Range>() : searched.parts()) {
    search.offer(searched.read(rows, Wanted::kCodes).codes, rows);
    observer.report({"searching", rows.last});
  }
  std::vector<Index> rows = search.rows();
  std::erase(rows, among_own ? own.front() : -1);
  const io::CodesFile near = searched.select(rows);
  io::Reals keys;
  for (Index row = 0; row < near.codes.rows(); ++row) {
    keys.push_back(mean_mismatches(near.codes.row(row), query));
  }
  const std::vector<Index> order = lowest_rows(keys, near.ids, options.count);
  found.matches = near.select(order);
  found.table = io::side_by_side(
      {io::id_column(found.matches.ids),
       io::column_of<io::Reals>(
           "distance", order,
           [&](Index row) { return keys[row] / static_cast<double>(query.positions); }),
       io::column_of<io::Integers>("mismatches", order, [&](Index row) { return keys[row]; })},
      found.matches.positions);
  return found;
}

/// It takes two passes: one for the examples and for a sample that sets the descriptors' scales,
/// and one to compare.
Similar by_shape(const CodesSource& codes, const SimilarOptions& options,
                 const Observer& observer) {
  RowFinder finder(codes, options);
  TrustedSample sampler;
  for (const Range rows : codes.parts()) {
    const io::CodesFile part = codes.read(rows);
    finder.offer(part.ids, rows.first);
    sampler.offer(part);
    observer.report({"reading", rows.last});
  }
  Similar found{{}, {}, codes.select(finder.rows_of(options.examples))};
  const io::CodesFile unlike = codes.select(finder.rows_of(options.unlike));
  std::set<std::string> named(found.examples.ids.begin(), found.examples.ids.end());
  for (const std::string& id : unlike.ids) {
    if (!named.insert(id).second) {
      fail<InvalidOption>("{} is both an example and `unlike` them", id);
    }
  }
  if (options.search) {
    named.clear();  // The same id may be another galaxy there.
    for (const Range rows : options.search->parts()) {
      sampler.offer(options.search->read(rows));
      observer.report({"reading", rows.last});
    }
  }
  io::CodesFile examples = found.examples;
  if (!options.more_examples.ids.empty()) {
    examples.append(options.more_examples);
  }
  io::CodesFile sample = sampler.take();
  sample.append(examples.select({}));  // A measurement counts only if both sides have it.
  const DescriptorSpace space = DescriptorSpace::fit(sample, true);
  const std::vector<float> query =
      query_direction(space.directions(examples), space.directions(unlike));

  const CodesSource& searched = options.search ? *options.search : codes;
  BestRows best(options.count);
  for (const Range rows : searched.parts()) {
    const io::CodesFile part = searched.read(rows);
    io::Reals keys;
    for (const float cosine : space.directions(part).along(query)) {
      keys.push_back(named.contains(part.ids[keys.size()]) ? NAN : -cosine);
    }
    best.offer(part, keys);
    observer.report({"searching", rows.last});
  }
  io::Reals keys;
  std::tie(found.matches, keys) = best.take();
  io::Reals distances;
  for (Index row = 0; row < found.matches.codes.rows(); ++row) {
    distances.push_back(mean_mismatches(found.matches.codes.row(row), examples.codes) /
                        static_cast<double>(examples.codes.positions));
  }
  found.table = {io::id_column(found.matches.ids),
                 io::column_of<io::Reals>("similarity", keys, [](double key) { return 0 - key; }),
                 {"distance", std::move(distances)}};
  found.table = io::side_by_side(
      io::side_by_side(std::move(found.table),
                       io::select_columns(found.matches.measurements, {"type", "flags"})),
      found.matches.positions);
  return found;
}

}  // namespace

Similar find_similar(const CodesSource& codes, const SimilarOptions& options,
                     const Observer& observer) {
  const std::size_t examples = options.examples.size() + options.more_examples.ids.size();
  const bool one = examples == 1 && options.unlike.empty();
  if (options.count < 1) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is 1", options.count);
  }
  if (examples == 0) {
    fail<InvalidOption>("give the id of at least one example, or an `image`");
  }
  if (!options.by.empty() && options.by != "shape" && (options.by != "code" || !one)) {
    fail<InvalidOption>("`by` must be shape, or code for one example with nothing `unlike` it");
  }
  if (options.search) {
    codes.require_same_model(options.search->first());
  }
  if (!options.more_examples.ids.empty()) {
    options.more_examples.require_whole();
    codes.require_same_model(options.more_examples);
  }
  return (one && options.by != "shape" ? by_code : by_shape)(codes, options, observer);
}

}  // namespace vqmorph
