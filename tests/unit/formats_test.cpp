#include <gtest/gtest.h>

#include "io/formats/fits_table.hpp"
#include "io/formats/hdf5_file.hpp"
#include "pipeline/model.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/numbers.hpp"
#include "tests/support/stamps.hpp"
#include "vq/outline.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Formats : public InFolder {
 protected:
  static void write_table(const io::Table& table) {
    fs::remove("t.fits");
    io::FitsFile file = io::FitsFile::create("t.fits");
    io::write_table(file, "T", table);
    file.close();
  }

  static io::ModelFile small_model() {
    Recipe recipe = recipe_named("paper");
    recipe.preprocessing.clip_sigma = 2;
    recipe.network = kSmallNetwork;
    recipe.seed = UINT64_MAX;
    return Model({recipe}, initial_weights(kSmallNetwork, 1)).file();
  }
};

TEST_F(Formats, CodesAndIdsSurviveExactly) {
  Random random(1);
  for (const io::Ids& ids :
       {io::Ids{"9223372036854775807", "-1237648720693755905"},
        io::Ids{"18446744073709551615", "1"}, io::Ids{"007", "7"}, io::Ids{"Ångström", "a b"}}) {
    for (const Index codebook : {16, 256, 4096}) {
      const io::CodesFile written{ids,
                                  random_codes(2, 64, codebook, random),
                                  random_codes(2, 64, codebook, random),
                                  codebook,
                                  {"{}", 7, "0123abcd"},
                                  {}};
      fs::remove("codes.fits");
      io::write_codes("codes.fits", written, ".");
      const io::CodesFile found = io::read_codes("codes.fits");
      EXPECT_EQ(found.ids, ids);
      EXPECT_EQ(found.codes, written.codes);
      EXPECT_EQ(found.rotated, written.rotated);
      EXPECT_EQ(found.provenance.model_checksum, "0123abcd");
    }
  }
}

TEST_F(Formats, TheImagesAreFoundWhetherOrNotTheyMovedWithTheRun) {
  fs::create_directories("old/run");
  fs::create_directories("old/données");
  io::write_codes("old/run/codes.fits",
                  {{"a"}, {1, {0}}, {}, 16, {}, {{"old/données"}, {.band = "r"}}}, "old/run");
  fs::copy("old/run/codes.fits", "alone.fits");
  fs::copy("old/run/codes.fits.paths.json", "alone.fits.paths.json");
  EXPECT_TRUE(fs::equivalent(io::read_codes("alone.fits").sources.inputs.at(0), "old/données"));
  fs::rename("old", "new");
  const io::Sources moved = io::read_codes("new/run/codes.fits").sources;
  EXPECT_TRUE(fs::equivalent(moved.inputs.at(0), "new/données"));
  EXPECT_EQ(moved.options.band, "r");
}

TEST_F(Formats, TheAuthorsTableIsRead) {
  write_table({{"F1", io::Integers{3, 4}},
               {"sdss_objid", io::Integers{1237648720693755905, 2}},
               {"f0", io::Reals{1, 2}}});
  const io::CodesFile found = io::read_codes("t.fits");
  EXPECT_EQ(found.ids, (io::Ids{"1237648720693755905", "2"}));
  EXPECT_EQ(found.codes, (CodeMatrix{2, {1, 3, 2, 4}}));
  EXPECT_EQ(found.rotated.rows(), 0);
}

TEST_F(Formats, ATableSavedAgainWithStaleChecksumsIsNotTakenForDamaged) {
  io::write_codes("a.fits", {{"first", "other"}, {1, {0, 1}}, {}, 16, {}, {}}, ".");
  std::string bytes = io::read_file("a.fits");
  io::write_file("damaged.fits", bytes.replace(bytes.find("first"), 5, "final"));
  io::write_file("edited.fits", bytes.replace(bytes.find("CHECKSUM"), 8, "COMMENT "));
  EXPECT_TRUE(fails_with("damaged.fits: is damaged", [] { io::read_codes("damaged.fits"); }));
  EXPECT_EQ(io::read_codes("edited.fits").ids.at(0), "final");
}

TEST_F(Formats, BadCodesAreRefused) {
  const auto refused = [](const io::Table& table, std::string_view reason) {
    write_table(table);
    return fails_with(reason, [] { io::read_codes("t.fits"); });
  };
  EXPECT_TRUE(refused({{"ra", io::Reals{1}}}, "not a codes file"));
  EXPECT_TRUE(refused({{"f0", io::Integers{}}}, "no galaxies"));
  EXPECT_TRUE(refused({{"f0", io::Integers{-1}}}, "not a code"));
  EXPECT_TRUE(refused({{"f0", io::Reals{0.5}}}, "not a code"));
  EXPECT_TRUE(refused({{"id", io::Integers{5, 5}}, {"f0", io::Integers{1, 2}}}, "5 occurs twice"));
  EXPECT_TRUE(refused({{"id", io::Reals{1.2e18}}, {"f0", io::Integers{1}}}, "floating point"));

  io::write_codes("new.fits", {{"a"}, {1, {0}}, {}, 16, {}, {}}, ".");
  std::string bytes = io::read_file("new.fits");
  bytes[bytes.find('1', bytes.find("VQFORMAT"))] = '9';
  io::write_file("new.fits", bytes);
  EXPECT_TRUE(fails_with("format 9 is newer", [] { io::read_codes("new.fits"); }));
}

TEST_F(Formats, ADatasetMayLieSeveralGroupsDeep) {
  io::Hdf5File file = io::Hdf5File::create("deep.h5");
  file.write("a/b/c", {1}, std::vector<float>{3});
  file.close();
  EXPECT_EQ(io::Hdf5File::open("deep.h5").read_floats("a/b/c", {0}, {1}), std::vector<float>{3});
}

TEST_F(Formats, ADatasetThatCannotBeOpenedIsNeverPassedOver) {
  io::Hdf5File file = io::Hdf5File::create("stack.h5");
  file.write({"a", io::Integers{1}});
  file.write({"id", io::Integers{2}});
  file.close();
  std::string bytes = io::read_file("stack.h5");
  bytes[bytes.rfind("OHDR") + 4] = 9;  // The version of the last dataset's header.
  io::write_file("newer.h5", bytes);
  EXPECT_THROW(std::ignore = io::Hdf5File::open("newer.h5").datasets(), Error);
}

TEST_F(Formats, AModelKeepsItsWeightsAndSettings) {
  io::write_model("model.h5", small_model());
  const Model model = Model::load("model.h5");
  EXPECT_TRUE(model.weights() == small_model().weights);
  EXPECT_EQ(model.recipe().preprocessing.clip_sigma, 2);
  EXPECT_EQ(model.recipe().seed, UINT64_MAX);
  EXPECT_EQ(model.checksum(), small_model().checksum());
}

TEST_F(Formats, BadModelsAreRefused) {
  io::ModelFile model = small_model();
  io::write_model("flipped.h5", model);
  std::string bytes = io::read_file("flipped.h5");
  ++bytes.at(bytes.find(reinterpret_cast<const char*>(model.weights[0].values.data()), 0, 16));
  io::write_file("flipped.h5", bytes);
  EXPECT_TRUE(fails_with("checksum does not match", [] { Model::load("flipped.h5"); }));

  model.weights.pop_back();
  io::write_model("short.h5", model);
  EXPECT_TRUE(fails_with("decoder.up3.bias is missing", [] { Model::load("short.h5"); }));

  io::Hdf5File::create("other.h5").close();
  EXPECT_TRUE(fails_with("not a vqmorph model", [] { Model::load("other.h5"); }));
  io::Hdf5File newer = io::Hdf5File::create("newer.h5");
  newer.set_attribute("format", "vqmorph model");
  newer.set_attribute("format_version", io::kModelFormat + 1);
  newer.close();
  EXPECT_TRUE(fails_with("is newer", [] { Model::load("newer.h5"); }));
}

}  // namespace
}  // namespace vqmorph::test
