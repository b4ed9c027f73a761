// Clustering, assigning and reporting through the library.
#include "io/results/json.hpp"
#include "pipeline/class_folder.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

TEST_F(Pipeline, TheDefaultsSortSimulatedGalaxiesByTypeAtAnyOrientation) {
  const Simulation many = simulate(600);
  io::write_csv("types.csv", many.truth);
  Recipe recipe = default_recipe();
  recipe.set("steps", 150);
  recipe.set("batch", 32);
  const Codes codes = Model::fit_and_encode(ImageSource::from_array(many.images()), recipe,
                                            {.measuring = {.off = true}})
                          .second;
  const Classes classes = Classes::fit(codes, {.clusters = 8});
  ClassFolder({"out"}, codes, {.page = false, .labels = "types.csv"}).write(classes);
  const io::Json summary = io::Json::parse(io::read_file("out/summary.json"));
  EXPECT_GT(summary["early_late"]["held_out"]["balanced"], 0.85);
  EXPECT_GT(summary["kept_when_rotated"], 0.8);
  EXPECT_LT(summary["kept_when_rotated"], 1);
  // The galaxies of the tree return to their own classes, with the same confidence.
  io::Table back = classes.assign(codes);
  back.resize(3);
  EXPECT_EQ(io::format_csv(back), io::format_csv(classes.members()));
}

TEST_F(Pipeline, EveryMethodsClassesAreTheSameAfterSavingAndLoading) {
  const Codes codes = Model::fit_and_encode(images, small("contrast")).second;
  for (const ClusterMethod& method : cluster_methods()) {
    const Classes classes =
        Classes::fit(codes, {std::string(method.name), method.threshold ? 0 : 4});
    classes.save({"tree.h5", true});
    const Classes loaded = Classes::load("tree.h5");
    EXPECT_EQ(io::format_csv(loaded.members()), io::format_csv(classes.members()));
    EXPECT_EQ(io::format_csv(loaded.assign(codes)), io::format_csv(classes.assign(codes)));
    loaded.save({"copy.h5", true});
    EXPECT_TRUE(io::read_file("copy.h5") == io::read_file("tree.h5"));
    EXPECT_TRUE(fails_with("fit them again", [&] { ClassFolder({"out"}, codes).write(loaded); }));
  }
}

TEST_F(Pipeline, AReportNeedsNoFileButItsOwn) {
  const auto [model, codes] = Model::fit_and_encode(images, small("contrast"));
  const ClassFolder::Summary summary =
      ClassFolder({"out"}, codes, {.images = images, .model = model})
          .write(Classes::fit(codes, {.clusters = 3}));
  EXPECT_EQ(summary.classes.front().size(), 3);
  EXPECT_EQ(names_in("out/montages").size(), 3U);
  EXPECT_TRUE(names_in("out/tables").contains("training.csv"));
  EXPECT_TRUE(names_in("out/tables").contains("reconstructions.csv"));
  EXPECT_TRUE(contains(io::read_file("out/report.html"), "data:image/png;base64,iVBORw0KGgo"));
}

TEST_F(Pipeline, ClassesRefuseWhatDoesNotGoTogether) {
  const auto [model, codes] = Model::fit_and_encode(images, small("paper"));
  EXPECT_THROW(Classes::fit(codes, {.method = "median"}), InvalidOption);
  EXPECT_THROW(Classes::fit(codes, {.method = "ward", .threshold = 0.1}), InvalidOption);
  EXPECT_THROW(Classes::fit(codes, {.clusters = 2, .threshold = 0.1}), InvalidOption);
  EXPECT_EQ(ClassOptions{.threshold = 0.1}.resolved().method->name, "uneven");
  EXPECT_TRUE(fails_with("one or more galaxies", [] { Classes::fit({}); }));
  Codes changed = codes;
  changed.ids.pop_back();
  EXPECT_TRUE(fails_with("one row in every column", [&] { Classes::fit(changed); }));
  const Classes classes = Classes::fit(codes);
  EXPECT_TRUE(fails_with("other galaxies", [&] { ClassFolder({"out"}, changed).write(classes); }));
  const Codes other = Model::fit_and_encode(images, small("paper", 7)).second;
  EXPECT_TRUE(fails_with("another model", [&] { std::ignore = classes.assign(other); }));
  EXPECT_TRUE(
      fails_with("not the model", [&, &m = model] { ClassFolder({"out"}, other, {.model = m}); }));
  EXPECT_EQ(names_in("."), Names());
}

}  // namespace
}  // namespace vqmorph::test
