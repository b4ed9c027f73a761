#include "vq/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"

namespace vqmorph {
namespace {

Index held_out(Index count, const TrainConfig& config) {
  return std::max<Index>(1, std::llround(config.selection.validation * static_cast<double>(count)));
}

}  // namespace

Index batch_that_fits(Index count, const TrainConfig& config) {
  return std::clamp(count - held_out(count, config), kMinBatch, config.schedule.batch);
}

Split split_galaxies(Index count, const TrainConfig& config) {
  Index needed = config.schedule.batch + 1;
  while (needed - held_out(needed, config) < config.schedule.batch) {
    ++needed;
  }
  if (count < needed) {
    fail("too few galaxies: {}, where a batch of {} and the validation set need {} (see `batch`)",
         count, config.schedule.batch, needed);
  }
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  Random(hash_combine(config.seed, "split")).shuffle(rows);
  const auto boundary = rows.begin() + held_out(count, config);
  return {{boundary, rows.end()}, {rows.begin(), boundary}};
}

double pixel_variance(std::span<const float> stamps, StampShape shape,
                      std::span<const std::int32_t> rows) {
  double sum = 0;
  double squares = 0;
  for (const std::int32_t row : rows) {
    for (const double pixel : stamps.subspan(row * shape.count(), shape.count())) {
      sum += pixel;
      squares += pixel * pixel;
    }
  }
  const auto count = static_cast<double>(std::ssize(rows) * shape.count());
  return squares / count - (sum / count) * (sum / count);
}

}  // namespace vqmorph
