// Galaxies whose bands are in several planes, HDUs or files.
#include "io/images/bands.hpp"

#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

class Bands : public Reading {
 protected:
  static std::vector<float> flat(float value, std::size_t side = 8) {
    return std::vector(side * side, value);
  }
  static std::string filter(const std::string& band) { return "FILTER  = '" + band + "'"; }

  static std::vector<float> firsts(const std::vector<Image>& images) {
    std::vector<float> values;
    std::ranges::transform(images, std::back_inserter(values),
                           [](const Image& image) { return image.at(0, 0); });
    return values;
  }

  static io::Stamp in_colour(const io::Path& input, const io::Path& catalogue = {}) {
    io::Stamp last;
    io::StampReader({{input}, {.box = 8}, catalogue})
        .read({.consume = [&](io::Stamp stamp) { last = std::move(stamp); }, .with_colours = true});
    return last;
  }
};

TEST_F(Bands, FilesThatDifferByABandAreOneGalaxy) {
  for (const auto& [band, value] : {std::pair("G", 1.F), {"R", 2.F}, {"I", 3.F}, {"Z", 4.F}}) {
    write_hdus(fmt::format("hsc/10-HSC-{}-9813.fits", band), {{flat(value)}},
               {filter(io::plain_band(band))});
    write_hdus(fmt::format("bare/a_{}band.fits", io::plain_band(band)), {{flat(value)}});
  }
  write_hdus("hsc/11-HSC-G-9813.fits", {{flat(9)}}, {filter("g")});
  EXPECT_EQ(heads("hsc"), (Heads{{"10-HSC-R-9813", 2}, {"has no file of the band r, only g", 0}}));
  EXPECT_EQ(heads("hsc", {.band = "g"}), (Heads{{"10-HSC-G-9813", 1}, {"11-HSC-G-9813", 9}}));
  EXPECT_EQ(heads("bare", {.band = "i"}), (Heads{{"a_iband", 3}}));
  EXPECT_TRUE(refused("hsc", "from among g, i, r, z", {.band = "y"}));
  const io::Stamp three = read("hsc", {.band = "g,r,z"}).at(0);
  EXPECT_EQ(three.image.at(0, 0), 2);
  EXPECT_EQ(firsts(three.other_bands), (std::vector<float>{1, 4}));
  EXPECT_EQ(firsts(in_colour("bare").colours), (std::vector<float>{3, 2, 1}));
}

TEST_F(Bands, ANameTellsTheBandOfAGalaxyThatLacksTheOthers) {
  for (const char* name : {"1_g", "1_r", "2_g"}) {
    write_hdus(fmt::format("bare/{}.fits", name), {{flat(1)}});
  }
  write_hdus("glued/ngc1g.fits", {{flat(1), {filter("g")}}});
  write_hdus("glued/ngc1r.fits", {{flat(2), {filter("r")}}});
  EXPECT_EQ(heads("bare"), (Heads{{"1_r", 1}, {"has no file of the band r, only g", 0}}));
  EXPECT_TRUE(skipped("bare/2_g.fits", "its band is g, and not r", {.band = "r"}));
  EXPECT_EQ(heads("glued"), (Heads{{"ngc1r", 2}}));
}

TEST_F(Bands, ABoxIsCutFromBandsThatHaveNoWcs) {
  write_hdus("files/a_g.fits", {{ramp(256, 1000)}});
  write_hdus("files/a_r.fits", {{ramp(256)}});
  write_hdus("hdus.fits", {{ramp(256, 1000), {"EXTNAME = 'G'"}}, {ramp(256), {"EXTNAME = 'R'"}}});
  for (const char* input : {"files", "hdus.fits"}) {
    const io::Stamp stamp = read(input, {.band = "g,r", .box = 8}).at(0);
    ASSERT_EQ(stamp.fault, "") << input;
    EXPECT_EQ(stamp.image.at(0, 0), 4 * 16 + 4);
    EXPECT_EQ(firsts(stamp.other_bands), std::vector<float>{1000 + 4 * 16 + 4});
  }
}

TEST_F(Bands, LettersThatOnlyLookLikeBandsStayApart) {
  for (const char* letter : {"a", "b", "c", "g", "r"}) {
    write_hdus(fmt::format("lettered/gal_{}.fits", letter), {{flat(1)}});
    write_hdus(fmt::format("headed/{0}{0}_{0}.fits", letter),
               {{flat(1), wcs_cards(*letter, 8, 1, {filter(letter)})}});
  }
  write_hdus("same/gal_g.fits", {{flat(1), {filter("r")}}});
  write_hdus("same/gal_r.fits", {{flat(2), {filter("r")}}});
  EXPECT_EQ(heads("lettered"),
            (Heads{{"gal_a", 1}, {"gal_b", 1}, {"gal_c", 1}, {"gal_g", 1}, {"gal_r", 1}}));
  EXPECT_EQ(heads("headed").back(), (Heads::value_type{"rr_r", 1}));
  EXPECT_EQ(heads("headed").front(), (Heads::value_type{"aa_a", 1}));
  EXPECT_EQ(heads("same"), (Heads{{"gal_g", 1}, {"gal_r", 2}}));
}

TEST_F(Bands, FoldersMayBeGalaxiesOrBands) {
  for (const auto& [band, value] : {std::pair("g", 1.F), {"r", 2.F}}) {
    for (const char* galaxy : {"ngc1", "ngc2"}) {
      write_hdus(fmt::format("by_galaxy/{}/image_{}.fits", galaxy, band), {{flat(value)}});
      write_hdus(fmt::format("by_band/{}/{}.fits", band, galaxy), {{flat(value)}});
    }
  }
  EXPECT_EQ(heads("by_galaxy"), (Heads{{"ngc1", 2}, {"ngc2", 2}}));
  EXPECT_EQ(heads("by_band", {.band = "g"}), (Heads{{"ngc1", 1}, {"ngc2", 1}}));
}

TEST_F(Bands, FilesOfAnyNameAreMatchedByPositionAndBroughtOntoOneGrid) {
  write_hdus("jwst/one.fits", {{flat(1, 16), wcs_cards(10, 16, 0.03)}},
             {filter("F150W"), "PUPIL   = 'CLEAR'"});
  write_hdus("jwst/two.fits", {{ramp(64), wcs_cards(10, 8, 0.06)}},
             {filter("F444W"), "PUPIL   = 'F470N'"});
  EXPECT_TRUE(refused("jwst", "from among f150w, f470n"));
  const std::vector<io::Stamp> coarse = read("jwst", {.band = "F470N,F150W"});
  ASSERT_EQ(coarse.size(), 1U);
  EXPECT_NEAR(coarse[0].other_bands.at(0).at(3, 3), 4, 1e-4);  // Four pixels' flux.
  EXPECT_NEAR(coarse[0].position.ra, 10, 1e-9);
  // The fine pixel (5, 7) is at (2.25, 3.25) of the coarse ones.
  EXPECT_NEAR(read("jwst", {.band = "F150W,F470N"}).at(0).other_bands.at(0).at(7, 5),
              (3.25 * 8 + 2.25) / 4, 1e-3);
}

TEST_F(Bands, EachInstrumentsCardsNameTheBandAndTheOptionIsNeverIgnored) {
  write_hdus("acs.fits", {{flat(1)}}, {"FILTER1 = 'CLEAR1L'", "FILTER2 = 'F814W'"});
  write_hdus("ps1.fits", {{flat(1), {"HIERARCH FPA.FILTER = 'g.00000'"}}});
  EXPECT_EQ(heads("acs.fits", {.band = "f814w"}), (Heads{{"acs", 1}}));
  EXPECT_TRUE(skipped("acs.fits", "its band is F814W, and not F435W", {.band = "F435W"}));
  EXPECT_TRUE(skipped("ps1.fits", "its band is g.00000, and not r", {.band = "r"}));
  EXPECT_TRUE(skipped("ps1.fits", "has one band, and g, r are wanted", {.band = "g,r"}));
  EXPECT_TRUE(refused("ps1.fits", "names g twice", {.band = "g,g"}));
}

TEST_F(Bands, HdusStacksAndFramesGiveSeveralToo) {
  write_hdus("hdus.fits", {{flat(1), {"EXTNAME = 'F115W'"}}, {flat(2), {"EXTNAME = 'F277W'"}}});
  EXPECT_TRUE(refused("hdus.fits", "one of F115W, F277W"));
  EXPECT_EQ(firsts(read("hdus.fits", {.band = "F277W,F115W"}).at(0).other_bands),
            std::vector<float>{1});

  std::filesystem::create_directory("stacks");
  write_stack("stacks/all_g.h5", {70, 8, 8});
  write_stack("stacks/all_r.h5", {70, 8, 8});
  const std::vector<io::Stamp> stacked = read("stacks", {.band = "g,r"});
  ASSERT_EQ(stacked.size(), 70U);
  EXPECT_EQ(firsts(stacked[69].other_bands), std::vector<float>{69 * 64});

  for (const auto& [band, value] : {std::pair("g", 1.F), {"r", 2.F}, {"z", 3.F}}) {
    write_hdus(fmt::format("frames/{}.fits", value),
               {{flat(value, 40), wcs_cards(10, 40, 1, {filter(band)})}});
  }
  io::write_file("cat.csv", "id,ra,dec\na,10,0\n");
  EXPECT_EQ(firsts(read("frames", {.band = "g,r,z", .box = 8}, "cat.csv").at(0).other_bands),
            (std::vector<float>{1, 3}));
  EXPECT_EQ(firsts(in_colour("frames", "cat.csv").colours), (std::vector<float>{3, 2, 1}));
}

}  // namespace
}  // namespace vqmorph::test
