#include "explore/best_rows.hpp"

#include <cmath>

#include "base/flags.hpp"
#include "base/random.hpp"

namespace vqmorph {

std::vector<Index> lowest_rows(std::span<const double> keys, const io::Ids& ids, Index count) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(keys); ++row) {
    if (!std::isnan(keys[row])) {
      rows.push_back(row);
    }
  }
  count = std::min(count, std::ssize(rows));
  std::ranges::partial_sort(rows, rows.begin() + count, [&](Index a, Index b) {
    return keys[a] != keys[b] ? keys[a] < keys[b] : ids[a] < ids[b];
  });
  return {rows.begin(), rows.begin() + count};
}

void BestRows::offer(const io::CodesFile& part, std::span<const double> keys) {
  const std::vector<Index> rows = lowest_rows(keys, part.ids, count_);
  rows_.append(part.select(rows));
  std::ranges::transform(rows, std::back_inserter(keys_), [&](Index row) { return keys[row]; });
  if (std::ssize(keys_) > 2 * count_) {
    trim();
  }
}

void BestRows::trim() {
  rows_ = rows_.select(lowest_rows(keys_, rows_.ids, count_));
  std::ranges::sort(keys_);
  keys_.resize(rows_.ids.size());
}

std::pair<io::CodesFile, io::Reals> BestRows::take() {
  trim();
  return {std::move(rows_), std::move(keys_)};
}

void TrustedSample::offer(const io::CodesFile& part) {
  const std::vector<bool> untrusted = untrusted_in(part);
  io::Reals keys(part.ids.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = Random(hash_combine(0, part.ids[row])).uniform() + (untrusted[row] ? 1 : 0);
  }
  best_.offer(part, keys);
}

io::CodesFile TrustedSample::take() {
  constexpr Index kFewest = 16;
  auto [sample, keys] = best_.take();
  std::vector<Index> trusted(std::ranges::lower_bound(keys, 1.0) - keys.begin());
  std::iota(trusted.begin(), trusted.end(), 0);
  return std::ssize(trusted) < kFewest ? std::move(sample) : sample.select(trusted);
}

io::CodesFile TrustedSample::of(const io::CodesFile& galaxies, Index count) {
  TrustedSample sample(count);
  sample.offer(galaxies);
  return sample.take();
}

std::vector<bool> untrusted_in(const io::CodesFile& galaxies) {
  std::vector<bool> untrusted(galaxies.ids.size());
  if (const auto* flags = io::find_cells<io::Integers>(galaxies.measurements, "flags")) {
    for (std::size_t row = 0; const Flags all : *flags) {
      untrusted[row++] = (all & kUntrusted) != 0;
    }
  }
  return untrusted;
}

}  // namespace vqmorph
