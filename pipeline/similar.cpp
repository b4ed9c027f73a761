#include "pipeline/similar.hpp"

#include "base/error.hpp"
#include "cluster/similar.hpp"
#include "io/formats/csv.hpp"
#include "io/results/codes_file.hpp"

namespace vqmorph {

io::Table find_similar(const io::Path& codes, const std::string& id, Index count) {
  if (count < 1) {
    fail<InvalidOption>("{} galaxies were asked for, and the least is 1", count);
  }
  const io::CodesReader reader(codes);
  reader.verify();
  const auto for_each_galaxy = [&](auto visit) {
    constexpr Index kBlock = 16384;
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
  return {io::column_of<io::Texts>("id", matches, &Similar::Match::second),
          io::column_of<io::Reals>("distance", matches, fraction),
          io::column_of<io::Integers>("mismatches", matches, &Similar::Match::first)};
}

}  // namespace vqmorph
