// Files that were written by a release must keep giving what they gave. See tests/released.
#include "io/formats/hdf5_file.hpp"
#include "pipeline/run_folder.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Released : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::copy(VQMORPH_RELEASED, ".", fs::copy_options::recursive);
  }

  static ImageSource file(const io::Path& path) { return ImageSource({.inputs = {path}}); }

  /// Of a CSV file that starts with a header.
  static std::vector<double> numbers(const io::Path& path, std::size_t column) {
    std::vector<double> values;
    io::parse_csv(io::read_file(path), ',', [&](const io::Texts& cells) {
      values.push_back(std::strtod(cells.at(column).c_str(), nullptr));
    });
    return {values.begin() + 1, values.end()};
  }
};

constexpr std::array kRecipes{"contrast", "paper"};

TEST_F(Released, ModelsGiveTheSameCodesAndMeasurements) {
  for (const io::Path recipe : kRecipes) {
    const Model model = Model::load(recipe / "model.h5");
    const Codes then = Codes::load(recipe / "codes.fits");
    const Codes now = model.encode(file("galaxies.h5"), {.rotated = true});
    EXPECT_EQ(model.recipe().name, recipe);
    EXPECT_EQ(now.provenance.model_checksum, then.provenance.model_checksum);
    EXPECT_EQ(now.ids, then.ids);
    EXPECT_EQ(now.codes, then.codes);
    EXPECT_EQ(now.rotated, then.rotated);
    EXPECT_EQ(now.measurements.at(0).values, then.measurements.at(0).values);
    for (const Quantity& quantity : kQuantities) {
      // The first release fitted a table of the profile, which was good to a few percent.
      const double share = quantity.value == &Structure::sersic_index ? 3e-2 : 1e-2;
      for (std::size_t i = 0;
           const double value : column<io::Reals>(then.measurements, quantity.name)) {
        EXPECT_NEAR(column<io::Reals>(now.measurements, quantity.name).at(i++), value,
                    share * std::abs(value) + 1e-3)
            << quantity.name;
      }
    }
    model.save({"again.h5", true});
    EXPECT_EQ(Model::load("again.h5").checksum(), model.checksum());
  }
  EXPECT_EQ(Model::load("cae/model.h5").recipe().name, "cae");
}

TEST_F(Released, PreparedStampsAreStillWhatTheirImagesGive) {
  for (const io::Path recipe : kRecipes) {
    const Model model = Model::load(recipe / "model.h5");
    const Members first{0, 1, 2, 3, 4, 5, 6, 7, 8};
    EXPECT_EQ(model.encode(file(recipe / "prepared.h5")).codes,
              Codes::load(recipe / "codes.fits").codes.select(first));
    const Sample now = load_sample(file("galaxies.h5"), model.recipe());
    for (std::size_t i = 0;
         const float pixel :
         io::Hdf5File::open(recipe / "prepared.h5").read_floats("images", {0, 0, 0}, {9, 64, 64})) {
      ASSERT_NEAR(now.stamps[i++], pixel, 1e-6);
    }
  }
}

TEST_F(Released, CheckpointsGoOnAsTheirRunsDid) {
  for (const io::Path recipe : kRecipes) {
    RunFolder folder({recipe / "unfinished"}, true);
    std::string notes;
    folder.run(file(recipe / "prepared.h5"), folder.earlier_recipe().value_or(Recipe()),
               {{{Device::kCpu}}}, {.on_note = [&](const std::string& note) { notes += note; }});
    EXPECT_TRUE(contains(notes, "resuming after step 1"));
    const std::vector<double> losses = numbers(recipe / "unfinished/history.csv", 1);
    ASSERT_EQ(losses.size(), 12U);
    for (std::size_t step = 0; const double loss : numbers(recipe / "resumed_history.csv", 1)) {
      EXPECT_NEAR(losses[step++] / loss, 1, 1e-3);
    }
  }
}

TEST_F(Released, AFinishedRunIsKnownAsFinished) {
  // Its images must be prepared to the same bits, which another maths library might not do.
  for (const io::Path recipe : kRecipes) {
    RunFolder folder({recipe}, true);
    std::string notes;
    folder.run(file("galaxies.h5"), folder.earlier_recipe().value_or(Recipe()), {},
               {.on_note = [&](const std::string& note) { notes += note; }});
    EXPECT_TRUE(contains(notes, "is already finished"));
  }
}

TEST_F(Released, TreesAssignAlikeAndCodesGiveTheSameClasses) {
  const Codes codes = Codes::load("contrast/codes.fits");
  for (const std::string method : {"divisive", "ward", "uneven"}) {
    const Classes then = Classes::load(method);
    EXPECT_EQ(io::format_csv(then.assign(codes)), io::read_file(method + "/assigned.csv"));
    const Classes now = Classes::fit(codes, {method, method == "uneven" ? 0 : 4});
    EXPECT_EQ(io::format_csv(now.members()), io::format_csv(then.members())) << method;
  }
}

}  // namespace
}  // namespace vqmorph::test
