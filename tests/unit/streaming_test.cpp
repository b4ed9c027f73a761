#include <gtest/gtest.h>

#include <set>

#include "base/error.hpp"
#include "base/read_ahead.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/images/input_files.hpp"
#include "io/tables/id_spool.hpp"
#include "pipeline/training/sample.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

class Streaming : public InFolder {
 protected:
  /// Stamps of 8x8 whose one bright pixel's neighbour tells which they are.
  static std::vector<float> pixels(Index count) {
    std::vector<float> values(count * 64);
    for (Index i = 0; i < count; ++i) {
      values[i * 64 + 27] = 1024;
      values[i * 64 + 28] = static_cast<float>(i);
    }
    return values;
  }

  static io::Ids ids(const std::string& prefix, Index count) {
    return io::stack_ids(prefix, {0, count});
  }

  static void write_stack(const io::Path& path, Index count, bool with_ids) {
    io::Hdf5File file = io::Hdf5File::create(path);
    file.write("images", {count, 8, 8}, pixels(count));
    if (with_ids) {
      file.write({"id", ids("named", count)});
    }
    file.close();
  }
};

TEST_F(Streaming, ShardsHoldEveryGalaxyOnceAndInOrder) {
  write_image("one.fits", {8, 8}, pixels(1));
  write_image("two.fits", {8, 8}, pixels(1));
  write_stack("named.h5", 600, true);
  write_stack("bare.h5", 257, false);
  write_image("cube.fits", {8, 8, 300}, pixels(300));
  const std::vector<io::Path> files{"one.fits", "two.fits", "named.h5", "bare.h5", "cube.fits"};
  using Seen = std::vector<std::pair<std::string, float>>;
  const auto collect = [](Seen& seen) {
    return [&](const io::Stamp& stamp) { seen.emplace_back(stamp.id, stamp.image.pixels[28]); };
  };
  Seen whole;
  const io::StampReader reader({files});
  reader.read({collect(whole)});
  Seen joined;
  const std::vector<io::StampShard> shards = reader.divide();
  for (const io::StampShard& shard : shards) {
    reader.read({collect(joined)}, shard);
  }
  EXPECT_EQ(shards.size(), 1 + 3 + 2 + 2U);
  EXPECT_EQ(whole.size(), 1159U);
  EXPECT_EQ(joined, whole);
}

TEST_F(Streaming, ASampleDependsOnTheSeedAndIdsAloneAndKeepsItsOwnStamps) {
  write_stack("a.h5", 900, false);
  write_stack("b.h5", 300, false);
  const auto sample = [](std::vector<io::Path> files, std::uint64_t seed) {
    const Sample found = load_sample(io::StampReader({std::move(files)}), {}, {400, seed});
    EXPECT_EQ(found.out_of, 1200);
    for (Index i = 0; i < found.size(); ++i) {
      EXPECT_EQ(1024 * found.stamps[(i * 64 + 31) * 64 + 32], std::stof(found.ids[i].substr(2)));
    }
    return std::set(found.ids.begin(), found.ids.end());
  };
  const std::set<std::string> first = sample({"a.h5", "b.h5"}, 1);
  EXPECT_EQ(first.size(), 400U);
  EXPECT_NEAR(static_cast<double>(std::distance(first.lower_bound("b"), first.end())), 100, 25);
  EXPECT_EQ(sample({"b.h5", "a.h5"}, 1), first);
  EXPECT_NE(sample({"a.h5", "b.h5"}, 2), first);
}

TEST_F(Streaming, TheSpoolFindsARepeatedIdHoweverFarApartAndCleansUp) {
  for (const std::string repeated : {"", "x:0", "x:777"}) {
    const io::IdSpool spool("ids", 20);
    spool.add(ids("x", 1000));
    spool.add(ids("y", 500));
    spool.add(io::Ids(repeated.empty() ? 0 : 1, repeated));
    EXPECT_EQ(spool.find_duplicate().value_or(""), repeated);
    EXPECT_EQ(names_in("."), Names{});
  }
}

TEST(ReadAhead, KeepsTheOrderAndThrowsTheEarlierError) {
  std::vector<int> seen;
  const auto run = [&](int producer_fails, int consumer_fails) {
    seen.clear();
    read_ahead<int>(
        [&](const auto& hand_over) {
          for (int i = 0; i < 5; ++i) {
            if (i == producer_fails) {
              fail("producer");
            }
            hand_over(i);
          }
        },
        [&](int i) {
          if (i == consumer_fails) {
            fail("consumer");
          }
          seen.push_back(i);
        });
  };
  run(-1, -1);
  EXPECT_EQ(seen, (std::vector{0, 1, 2, 3, 4}));
  EXPECT_TRUE(fails_with("producer", [&] { run(2, -1); }));
  EXPECT_EQ(seen, (std::vector{0, 1}));
  EXPECT_TRUE(fails_with("consumer", [&] { run(2, 1); }));
  EXPECT_TRUE(fails_with("consumer", [&] { run(-1, 0); }));
}

}  // namespace
}  // namespace vqmorph::test
