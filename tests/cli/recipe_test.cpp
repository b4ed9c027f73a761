// The default recipe and the default method, from images to classes.
#include "base/flags.hpp"
#include "io/results/codes_file.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

class DefaultRecipe : public Programs {
 protected:
  static constexpr const char* kShort = " --steps 6 --batch 8 --width 16";

  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 64 -o sim.h5"));
  }

  static std::string first_line(const io::Path& path) {
    const std::string text = io::read_file(path);
    return text.substr(0, text.find('\n'));
  }
};

TEST_F(DefaultRecipe, ATrialRunGivesCodesMeasurementsAndConfidences) {
  ASSERT_TRUE(succeeds("vqtrain sim.h5 -o run --steps 50 && hcluster run/codes.fits -o out"));
  const nlohmann::json found = summary("run");
  EXPECT_EQ(found["settings"]["preprocessing"]["recipe"], "types");
  EXPECT_EQ(found["settings"]["training"]["batch"], 48);
  EXPECT_EQ(found["codes_used"], 16);
  EXPECT_EQ(found["selected_step"], 50);
  for (const char* key : {"mse", "perplexity", "silhouette", "ms_per_step"}) {
    EXPECT_GT(found[key], 0) << key;
  }
  EXPECT_TRUE(first_line("run/history.csv")
                  .ends_with("contrastive_loss,quantiser_loss,squared_error_loss"));
  EXPECT_EQ(io::read_codes("run/codes.fits").codes.positions, 64);
  EXPECT_EQ(
      first_line("out/clusters.csv"),
      "id,cluster,confidence,flags,concentration,asymmetry,smoothness,gini,m20,"
      "half_light_radius,axis_ratio,position_angle,sersic_index,petrosian_radius,flux,"
      "sersic_index_error,sersic_radius,sersic_radius_error,sersic_axis_ratio,"
      "sersic_axis_ratio_error,sersic_flux,sersic_flux_error,seeing,signal_to_noise,magnitude,"
      "magnitude_error,sersic_radius_arcsec,half_light_radius_arcsec,petrosian_radius_arcsec,"
      "sersic_position_angle,sky_position_angle,centre_x,centre_y,centre_ra,centre_dec,sky,"
      "pixel_scale,type,p_late,"
      "p_edge_on,p_bar,p_ring,p_merger,p_disturbed,p_spiral,p_irregular,p_dust_lane,stage,"
      "bulge,flattening,open_arms,p_artefact,p_unclear,p_featured,p_clumpy,log_resolution,log_"
      "depth,novelty,anomaly,map_x,map_y");
  EXPECT_TRUE(
      first_line("out/classes.csv")
          .starts_with("cluster,size,path,fraction,fraction_error,flagged,name,concentration"));
  EXPECT_EQ(summary("out")["method"], "divisive");
}

TEST_F(DefaultRecipe, EncodeAndPreparedStampsRepeatTrainingsCodes) {
  ASSERT_TRUE(
      succeeds(std::string("vqtrain sim.h5 -o run --recipe contrast --without rounding,averaging") +
               kShort + " && vqtrain encode run/model.h5 sim.h5 -o again.fits --rotated"));
  const io::CodesFile first = io::read_codes("run/codes.fits");
  const io::CodesFile again = io::read_codes("again.fits");
  EXPECT_EQ(again.codes, first.codes);
  EXPECT_EQ(again.rotated, first.rotated);
  EXPECT_EQ(again.measurements.at(1).values, first.measurements.at(1).values);

  ASSERT_TRUE(succeeds(std::string("vqtrain prepare sim.h5 -o ready.h5 && vqtrain sim.h5 -o a") +
                       kShort + " && vqtrain ready.h5 -o b" + kShort));
  ASSERT_TRUE(succeeds("vqtrain encode run/model.h5 sim.h5 -o bare.fits --no-measure --stretched"));
  const io::CodesFile bare = io::read_codes("bare.fits");
  EXPECT_EQ(bare.codes, first.codes);
  ASSERT_EQ(bare.measurements.size(), 1U);
  EXPECT_EQ(std::get<io::Integers>(bare.measurements[0].values)[0] & kNotLinear, kNotLinear);
  EXPECT_EQ(std::get<io::Integers>(first.measurements[0].values)[0] & kNotLinear, 0);
  EXPECT_EQ(io::read_codes("a/codes.fits").codes, io::read_codes("b/codes.fits").codes);
}

TEST_F(DefaultRecipe, StampsThatTheContrastRecipePreparedStillNeedNoOption) {
  ASSERT_TRUE(succeeds(
      std::string(
          "vqtrain prepare sim.h5 -o ready.h5 --recipe contrast && vqtrain ready.h5 -o run") +
      kShort));
  EXPECT_EQ(summary("run")["settings"]["recipe"], "contrast");
  EXPECT_TRUE(refuses("vqtrain encode builtin ready.h5 -o codes.fits --quiet", 1,
                      "give the original images"));
}

TEST_F(DefaultRecipe, BuiltinNeedsNoTrainingAndItsTypesReachEveryTable) {
  ASSERT_TRUE(
      succeeds("vqtrain encode builtin sim.h5 -o codes.fits --no-measure && hcluster codes.fits -o "
               "builtin --clusters 2 && "
               "vqtrain encode builtin sim.h5 -o again.fits && hcluster assign builtin again.fits "
               "-o new.fits"));
  const io::CodesFile codes = io::read_codes("codes.fits");
  const auto& late = *io::find_cells<io::Reals>(codes.measurements, "p_late");
  for (const char* path : {"builtin/clusters.fits", "new.fits"}) {
    const io::FitsFile file = io::FitsFile::open(path);
    std::ignore = file.move_to(1);
    const io::TableReader table(file);
    EXPECT_EQ(std::get<io::Texts>(table.column("type").values),
              *io::find_cells<io::Texts>(codes.measurements, "type"));
    const io::Column classes = table.column("cluster");
    for (std::size_t i = 0; i < late.size(); ++i) {
      EXPECT_EQ(std::get<io::Integers>(classes.values)[i], late[i] > 0.5 ? 2 : 1);
    }
  }
  EXPECT_TRUE(std::filesystem::exists("builtin/tables/reconstructions.csv"));
}

TEST_F(DefaultRecipe, CompareMeasuresHowFarAnotherRunsClassesDiffer) {
  ASSERT_TRUE(
      succeeds(std::string("vqtrain encode builtin sim.h5 -o codes.fits && vqtrain sim.h5 -o other "
                           "--recipe contrast") +
               kShort +
               " && hcluster codes.fits -o same --clusters 4 --no-report --compare codes.fits"
               " && hcluster codes.fits -o out --clusters 4 --compare other"));
  EXPECT_EQ(summary("same")["other_run"]["all_classes"], 1);
  EXPECT_LT(summary("out")["other_run"]["all_classes"], 0.8);
  ASSERT_TRUE(
      succeeds("vqtrain simulate -n 9 -o few.h5 && vqtrain encode builtin few.h5 -o few.fits"));
  EXPECT_TRUE(
      refuses("hcluster codes.fits -o no --compare few.fits", 1, "has no galaxy sim0_000009"));
}

TEST_F(DefaultRecipe, AnInputThatGoesAfterASampleWasTakenDoesNotLoseTheModel) {
  const Outcome outcome =
      run("vqtrain sim.h5 -o run --steps 150 --sample 50 2>&1 | while read -r line; do "
          "case $line in 'training in'*) rm sim.h5;; esac; echo \"$line\"; done");
  EXPECT_TRUE(contains(outcome.out, "--resume finishes the run")) << outcome.out;
  EXPECT_EQ(names_in("run"), (Names{"checkpoint.h5", "history.csv", "model.h5"}));
  const Outcome again =
      run("vqtrain simulate -n 64 -o sim.h5 --force && vqtrain sim.h5 -o run --resume");
  EXPECT_TRUE(contains(again.err, "resuming after step 150"));
  EXPECT_EQ(io::read_codes("run/codes.fits").ids.size(), 64U);
}

TEST_F(DefaultRecipe, AnotherRecipesOptionsAreRefused) {
  for (const std::string option :
       {"--clip-sigma 2", "--residual-blocks 1", "--lambda 0", "--silhouette-gradient"}) {
    EXPECT_TRUE(refuses("vqtrain sim.h5 -o run " + option, 2, "needs --recipe paper"));
  }
  EXPECT_TRUE(
      refuses("vqtrain prepare sim.h5 -o ready.h5 --clip-sigma 2", 2, "needs --recipe paper"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --recipe paper --without tones", 2,
                      "needs --recipe contrast"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --without salt", 2, "--without"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --batch 513", 2, "at most 512"));
}

}  // namespace
}  // namespace vqmorph::test
