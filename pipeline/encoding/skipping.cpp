#include "pipeline/encoding/skipping.hpp"

#include "base/error.hpp"

namespace vqmorph {

void name_skipped(const Observer& observer, std::span<const io::Skipped> skipped) {
  for (const io::Skipped& one : skipped.first(std::min(std::ssize(skipped), kMaxNamed))) {
    observer.note("skipping {}", one.message());
  }
}

void count_skipped(const Observer& observer, Index count, const io::Path& table) {
  if (count > 0) {
    observer.note("skipped {} that could not be used; {} lists {}", count, table.string(),
                  count == 1 ? "it" : "them");
  }
}

void refuse_all_skipped(std::span<const io::Skipped> first, Index count) {
  if (first.empty()) {
    fail("the input holds no galaxies");
  }
  fail("{}{}", first.front().message(),
       count > 1 ? fmt::format("; none of the other {} can be used either", count - 1) : "");
}

}  // namespace vqmorph
