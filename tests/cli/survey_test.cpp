// Inputs of many shards: real MPI ranks, killed jobs and samples.
#include "io/formats/hdf5_file.hpp"
#include "io/results/codes_file.hpp"
#include "tests/cli/fixture.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

class Survey : public Programs {
 protected:
  static constexpr Index kGalaxies = 2600;
  static constexpr const char* kEncode =
      "vqtrain encode run/model.h5 many.h5 last.fits --no-measure --rotated -o ";

  void SetUp() override {
    Programs::SetUp();
    const std::vector<float> few = simulated_stamps(50);
    std::vector<float> stamps;
    for (Index i = 0; i < kGalaxies; i += 50) {
      stamps.insert(stamps.end(), few.begin(), few.end());
    }
    io::Hdf5File file = io::Hdf5File::create("many.h5");
    file.write("images", {kGalaxies, kStampSize, kStampSize}, stamps);
    file.close();
    write_image("last.fits", {64, 64}, simulated_image(1).pixels);
    const Outcome outcome =
        run("vqtrain many.h5 last.fits -o run --sample 40 --no-measure --device cpu" +
            std::string(kSmall));
    ASSERT_TRUE(contains(outcome.err, "a random sample of 40 of the 2601 galaxies"));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  static std::string ranks(int count) {
    return "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " VQMORPH_MPIEXEC
           " --oversubscribe -n " +
           std::to_string(count) + " ";
  }

  static void expect_same_rows(const io::Path& path) {
    const io::CodesFile expected = io::read_codes("run/codes.fits");
    const io::CodesFile found = io::read_codes(path);
    EXPECT_EQ(found.ids.back(), "last");
    EXPECT_EQ(found.ids.at(kGalaxies - 1), "many:2599");
    EXPECT_TRUE(found.ids == expected.ids && found.codes == expected.codes &&
                found.rotated == expected.rotated);
    EXPECT_FALSE(std::filesystem::exists(path.string() + ".parts"));
  }
};

TEST_F(Survey, RanksGiveTheRowsOfOneProcess) {
  if (std::string_view(VQMORPH_MPIEXEC).empty()) {
    EXPECT_TRUE(
        refuses("OMPI_COMM_WORLD_SIZE=2 " + (kEncode + std::string("x.fits")), 1, "no MPI"));
    GTEST_SKIP() << "this build has no MPI";
  }
  const Outcome encoded = run(ranks(3) + kEncode + "shared.fits --device cpu");
  ASSERT_EQ(encoded.status, 0) << encoded.err;
  EXPECT_TRUE(contains(encoded.err, "3 ranks share 12 shards"));
  expect_same_rows("shared.fits");

  ASSERT_TRUE(succeeds("hcluster shared.fits -o out --clusters 2 && " + ranks(2) +
                       "hcluster assign out shared.fits -o two.csv && "
                       "hcluster assign out shared.fits -o one.csv && cmp one.csv two.csv"));
  // Each rank is given its own output, so each works alone.
  ASSERT_TRUE(succeeds(ranks(2) +
                       "sh -c 'hcluster assign out shared.fits -o own$OMPI_COMM_WORLD_RANK.csv' && "
                       "cmp one.csv own0.csv && cmp one.csv own1.csv"));

  const Outcome refused = run(ranks(3) + kEncode + "shared.fits");
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.err.find("already exists"), refused.err.rfind("already exists"));
  EXPECT_TRUE(contains(refused.err, "already exists"));
  EXPECT_TRUE(contains(
      run(ranks(2) + "sh -c '" + kEncode + "x.fits --seed $OMPI_COMM_WORLD_RANK'").err, "differ"));
}

TEST_F(Survey, AKilledJobKeepsItsFinishedShards) {
  const std::string command = kEncode + std::string("new.fits --device cpu");
  // Stopped at once after each step that it is allowed, so that it cannot finish unseen.
  run(command +
      " & until [ $(ls new.fits.parts | grep -c fits) -ge 2 ] || [ -e new.fits ]; do "
      "kill -CONT $!; sleep 0.005; kill -STOP $! || break; done; kill -KILL $!; wait");
  ASSERT_FALSE(std::filesystem::exists("new.fits"));
  EXPECT_TRUE(contains(run(command).err, "of 12 shards are already finished"));
  expect_same_rows("new.fits");
}

TEST_F(Survey, MendingABadFileRedoesItsShardAloneAndAnotherSeedRedoesAll) {
  const std::string command =
      "vqtrain encode run/model.h5 many.h5 last.fits.gz -o new.fits --no-measure --rotated "
      "--device cpu";
  std::filesystem::rename("last.fits", "good");
  write_image("last.fits", {8, 8, 2}, ramp(128));  // Bands or galaxies? It is unpacked last.
  ASSERT_TRUE(succeeds("gzip last.fits"));
  EXPECT_TRUE(contains(run(command + " --seed 1").err, "11 finished shards are kept"));
  EXPECT_FALSE(contains(run(command).err, "already finished"));
  ASSERT_TRUE(succeeds("gzip <good >last.fits.gz"));
  io::write_file("new.fits.parts/notes.txt", "mine");
  EXPECT_TRUE(contains(run(command).err, "11 of 12 shards are already finished"));
  EXPECT_EQ(names_in("new.fits.parts"), Names{"notes.txt"});
  std::filesystem::remove_all("new.fits.parts");
  expect_same_rows("new.fits");
}

}  // namespace
}  // namespace vqmorph::test
