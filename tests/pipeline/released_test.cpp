// Files that were written by a release must keep giving what they gave. See tests/released.
#include "io/formats/hdf5_file.hpp"
#include "io/results/label_file.hpp"
#include "pipeline/run_folder.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Released : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::copy(VQMORPH_SOURCE "/tests/released", ".", fs::copy_options::recursive);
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

constexpr std::array kRecipes{"contrast", "paper", "types"};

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
    // The Sersic fit has changed since, and with it what is called doubtful.
    for (std::size_t i = 0; const Flags flags : column<io::Integers>(now.measurements, "flags")) {
      EXPECT_EQ(flags & ~(kUnreliableStructure | kLowSurfaceBrightness),
                column<io::Integers>(then.measurements, "flags").at(i++) & ~kUnreliableStructure);
    }
    for (const Quantity& quantity : kQuantities) {
      if (quantity.value == &Structure::sersic_index ||
          io::find_cells<io::Reals>(then.measurements, quantity.name) == nullptr) {
        continue;
      }
      for (std::size_t i = 0;
           const double value : column<io::Reals>(then.measurements, quantity.name)) {
        EXPECT_NEAR(column<io::Reals>(now.measurements, quantity.name).at(i++), value,
                    1e-2 * std::abs(value) + 1e-3)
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
    folder.run(file("galaxies.h5"), folder.earlier_recipe().value_or(Recipe()),
               {{.start = recipe == "types" ? recipe : ""}},
               {.on_note = [&](const std::string& note) { notes += note; }});
    EXPECT_TRUE(contains(notes, "is already finished"));
  }
}

TEST_F(Released, TreesAssignAlikeAndCodesGiveTheSameClasses) {
  const Codes codes = Codes::load("contrast/codes.fits");
  for (const std::string method : {"divisive", "ward", "uneven"}) {
    const Classes then = Classes::load(method);
    EXPECT_EQ(io::format_csv(then.assign(codes)), io::read_file(method + "/assigned.csv"));
    // The uneven method's rule is no longer that of its stored tree.
    if (method != "uneven") {
      const Classes now = Classes::fit(codes, {method, 4});
      EXPECT_EQ(io::format_csv(now.members()), io::format_csv(then.members())) << method;
    }
  }
}

TEST_F(Released, ATaughtModelGivesTheSameTypes) {
  const io::Table then = Codes::load("types/codes.fits").measurements;
  const io::Table now = Model::load("types/model.h5").encode(file("galaxies.h5")).measurements;
  EXPECT_EQ(column<io::Texts>(now, "type"), column<io::Texts>(then, "type"));
  for (const char* name : {"p_late", "p_bar", "p_merger", "stage", "novelty"}) {
    for (std::size_t i = 0; const double value : column<io::Reals>(then, name)) {
      EXPECT_NEAR(column<io::Reals>(now, name).at(i++), value, 1e-4) << name;
    }
  }
}

TEST_F(Released, StampsWithNoCircumstancesStillGetTheirTypesFromBuiltin) {
  const Model model = Model::load(kBuiltin);
  const io::Reals whole =
      column<io::Reals>(model.encode(file("galaxies.h5")).measurements, "p_late");
  double gaps = 0;
  const io::Reals bare =
      column<io::Reals>(model.encode(file("types/prepared.h5")).measurements, "p_late");
  for (std::size_t i = 0; i < bare.size(); ++i) {
    gaps += std::abs(bare[i] - whole[i]);
  }
  EXPECT_LT(gaps / 9, 0.08);
}

TEST_F(Released, ATreeOfTheEarlierBuiltinSaysHowToGetThatModel) {
  Codes then = Codes::load("types/codes.fits");
  then.provenance.model_checksum = "a7294eb3";
  const Codes now = Model::load(kBuiltin).encode(file("galaxies.h5"));
  EXPECT_TRUE(fails_with("git show 3f3e1a3:models/builtin.h5",
                         [&] { std::ignore = Classes::fit(then, {.clusters = 2}).assign(now); }));
}

TEST_F(Released, ATreeOfVersionTwoAssignsAlike) {
  const Codes codes = Codes::load("types/codes.fits");
  const Classes then = Classes::load("types/classes");
  io::write_csv("now.csv", then.assign(codes));
  const std::string stored = io::read_file("types/classes/assigned.csv");
  const std::string header = stored.substr(0, stored.find('\n'));
  EXPECT_TRUE(io::read_file("now.csv").starts_with(header));
  for (Index i = 1; i <= std::ranges::count(header, ','); ++i) {
    const std::vector<double> now = numbers("now.csv", i);
    for (std::size_t row = 0; const double value : numbers("types/classes/assigned.csv", i)) {
      EXPECT_NEAR(now.at(row++), value, 1e-3) << "column " << i;
    }
  }
  EXPECT_EQ(column<io::Integers>(Classes::fit(codes, {.clusters = 4}).members(), "cluster"),
            column<io::Integers>(then.members(), "cluster"));
}

TEST_F(Released, TheExplorersLabelsAreAllRead) {
  const Codes codes = Codes::load("types/codes.fits");
  const std::string spiral = "spiral, barred";
  const std::string odd = "=odd \"é\"";
  const io::LabelFile::Entries given{{0, "smooth"}, {1, spiral},   {2, spiral},
                                     {3, "smooth"}, {4, odd},      {5, "smooth"},
                                     {7, spiral},   {9, "smooth"}, {11, odd}};
  const std::string stored = io::read_file("types/classes/labels.csv");
  io::LabelFile file("types/classes/labels.csv", codes.ids, codes.image_crcs);
  EXPECT_EQ(file.read().labels, given);
  EXPECT_EQ(file.set({{12, "ring"}}).labels.size(), given.size() + 1);
  EXPECT_TRUE(io::read_file("types/classes/labels.csv").starts_with(stored));
}

}  // namespace
}  // namespace vqmorph::test
