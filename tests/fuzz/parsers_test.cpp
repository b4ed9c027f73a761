#include "tests/fuzz/parsers.hpp"

#include "base/random.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

using Parsers = InFolder;

TEST_F(Parsers, AcceptTheSeedsAndTakeOrRefuseAnyChangeToThem) {
  Random random(5);
  for (const std::string& seed : fuzzing_seeds()) {
    EXPECT_TRUE(parse_anything(seed)) << seed;
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = seed;
      for (Index edits = 1 + random.below(3); edits > 0; --edits) {
        bytes.replace(1 + random.below(std::ssize(bytes)), random.below(4),
                      seed.substr(random.below(std::ssize(seed)), random.below(4)));
      }
      EXPECT_NO_THROW(parse_anything(bytes)) << bytes;
    }
  }
}

}  // namespace
}  // namespace vqmorph::test
