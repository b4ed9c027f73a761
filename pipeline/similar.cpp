#include "pipeline/similar.hpp"

#include <unordered_map>

#include "base/error.hpp"
#include "cluster/similar.hpp"
#include "io/formats/csv.hpp"
#include "io/results/codes_file.hpp"

namespace vqmorph {
namespace {

constexpr Index kBlock = 16384;

/// No columns if the file has none.
io::Table positions_of(const io::CodesReader& reader, const io::Ids& ids) {
  io::Table found = reader.read({0, 0}).positions;
  std::unordered_map<std::string, Index> places;
  for (const std::string& id : ids) {
    places[id] = 0;
  }
  for (Index first = 0; first < reader.rows() && !found.empty(); first += kBlock) {
    const io::CodesFile part = reader.read({first, first + kBlock});
    std::vector<Index> rows;
    for (Index i = 0; i < std::ssize(part.ids); ++i) {
      if (places.contains(part.ids[i])) {
        places[part.ids[i]] = found[0].size() + std::ssize(rows);
        rows.push_back(i);
      }
    }
    for (std::size_t i = 0; const io::Column& column : io::select_rows(part.positions, rows)) {
      found[i++].append(column);
    }
  }
  std::vector<Index> order;
  std::ranges::transform(ids, std::back_inserter(order),
                         [&](const std::string& id) { return places[id]; });
  return io::select_rows(found, order);
}

}  // namespace

io::Table find_similar(const io::Path& codes, const std::string& id, Index count) {
  if (count < 1) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is 1", count);
  }
  const io::CodesReader reader(codes);
  reader.verify();
  const auto for_each_galaxy = [&](auto visit) {
    for (Index first = 0; first < reader.rows(); first += kBlock) {
      const io::CodesFile part = reader.read({first, first + kBlock});
      for (Index i = 0; i < part.codes.rows(); ++i) {
        // An id may be pasted from one of our own tables.
        visit(part.ids[i] == id || io::guard_formula(part.ids[i]) == id, part.ids[i],
              part.codes.row(i));
      }
    }
  };
  std::vector<Code> own;
  for_each_galaxy([&](bool wanted, const std::string& /*id*/, std::span<const Code> code) {
    if (wanted && !own.empty()) {
      fail("{}: the id {} occurs twice", codes.string(), id);
    }
    if (wanted) {
      own.assign(code.begin(), code.end());
    }
  });
  if (own.empty()) {
    fail("{}: has no galaxy {} (its ids are like '{}')", codes.string(), id,
         reader.read({0, 1}).ids.front());
  }
  Similar similar(own, count);
  for_each_galaxy([&](bool wanted, const std::string& other, std::span<const Code> code) {
    if (!wanted) {
      similar.offer(other, code);
    }
  });

  const auto& matches = similar.matches();
  const auto fraction = [&](const Similar::Match& match) {
    return static_cast<double>(match.first) / static_cast<double>(own.size());
  };
  const io::Column ids = io::column_of<io::Texts>("id", matches, &Similar::Match::second);
  return io::side_by_side(
      {ids, io::column_of<io::Reals>("distance", matches, fraction),
       io::column_of<io::Integers>("mismatches", matches, &Similar::Match::first)},
      positions_of(reader, std::get<io::Texts>(ids.values)));
}

}  // namespace vqmorph
