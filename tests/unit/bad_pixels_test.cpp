// Weights, masks and scalings, as each survey writes them.
#include <numbers>

#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

using Places = std::vector<Index>;

class BadPixels : public Reading {
 protected:
  /// 16x16, with these values first.
  static std::vector<float> plane(float rest, std::vector<float> first = {}) {
    first.resize(256, rest);
    return first;
  }

  static Places missing(const io::Path& input, const io::ReadOptions& options = {}) {
    const std::vector<io::Stamp> stamps = read(input, options);
    EXPECT_EQ(stamps.size(), 1U);
    EXPECT_EQ(stamps.at(0).fault, "");
    Places places;
    for (Index i = 0; const float pixel : stamps[0].image.pixels) {
      places.insert(places.end(), std::isnan(pixel) ? 1 : 0, i++);
    }
    return places;
  }

  static Places masked_by(const Hdu& mask, const io::Texts& primary = {}) {
    std::filesystem::remove("a.fits");
    write_hdus("a.fits", {{plane(5)}, mask}, primary);
    return missing("a.fits");
  }
};

TEST_F(BadPixels, EachSurveysBitsMeanWhatItSays) {
  const std::string dq = "EXTNAME = 'DQ'";
  const Hdu bits{plane(0, {1, 16, 4, 256}), {dq}, LONG_IMG};
  EXPECT_EQ(masked_by(bits), (Places{0, 1, 2, 3}));
  EXPECT_EQ(masked_by(bits, {"TELESCOP= 'HST'"}), (Places{0, 2, 3}));
  EXPECT_EQ(masked_by(bits, {"TELESCOP= 'JWST'"}), Places{0});
  EXPECT_EQ(masked_by({plane(32, {32 + 256, 512, 2}),
                       {"EXTTYPE = 'MASK'", "MP_SAT  = 1", "HIERARCH MP_NO_DATA = 8"},
                       LONG_IMG}),
            (Places{0, 2}));
  EXPECT_EQ(
      masked_by({plane(4096, {4, 8, 64}), {"EXTNAME = 'MASKBITS'"}, LONG_IMG}, {"FILTER  = 'r'"}),
      (Places{1, 2}));
  EXPECT_EQ(masked_by({plane(2, {0, 1, NAN}), {"EXTNAME = 'WHT'"}}), (Places{0, 2}));
}

TEST_F(BadPixels, AMaskOfUnknownMeaningNeverHidesTheGalaxy) {
  const io::Texts mask{"EXTNAME = 'MASK'"};
  EXPECT_EQ(masked_by({plane(0, {0, 1}), mask}), Places{1});
  EXPECT_EQ(masked_by({plane(1, {1, 0}), mask}), Places{1});
  EXPECT_EQ(masked_by({plane(32, {0, 33}), mask}), Places{1});
}

TEST_F(BadPixels, EachImageHasItsOwnWeights) {
  const io::Texts weights{"IMAGETYP= 'invvar'"};
  write_hdus("a.fits", {{plane(1), {"BAND    = 'g'"}},
                        {plane(1, {0}), weights},
                        {plane(2), {"BAND    = 'r'"}},
                        {plane(1, {1, 0}), weights}});
  EXPECT_EQ(missing("a.fits"), Places{1});
  EXPECT_EQ(missing("a.fits", {.band = "g"}), Places{0});
  EXPECT_EQ(missing("a.fits", {.hdu = "1"}), Places{0});
}

TEST_F(BadPixels, FilesAlongsideAreAppliedAndAreNoGalaxies) {
  write_hdus("decam/c4d_ooi_z_ls9.fits", {{plane(5)}});
  write_hdus("decam/c4d_ood_z_ls9.fits", {{plane(0, {5})}});
  write_hdus("decam/c4d_oow_z_ls9.fits", {{plane(1, {1, 0})}});
  EXPECT_EQ(missing("decam"), (Places{0, 1}));
  io::write_file("decam/c4d_oow_z_ls9.fits", "<html>");
  EXPECT_TRUE(skipped("decam", "its bad pixels are unknown"));
  write_hdus("lone.fits", {{plane(1), {"EXTNAME = 'WEIGHT'"}}});
  EXPECT_TRUE(skipped("lone.fits", "holds only weights"));
  write_hdus("named/sky_mask.fits", {{plane(1)}});
  write_hdus("named/other.fits", {{plane(2)}});
  EXPECT_EQ(heads("named"), (Heads{{"other", 2}, {"sky_mask", 1}}));
}

TEST_F(BadPixels, SaturationIsHonouredUnlessTheCardIsStale) {
  write_hdus("a.fits", {{plane(5, {99, 100, 120}), {"SATURATE= 100."}}});
  write_hdus("b.fits", {{plane(500), {"SATURATE= 100."}}});
  EXPECT_EQ(missing("a.fits"), (Places{1, 2}));
  EXPECT_EQ(missing("b.fits"), Places{});
}

TEST_F(BadPixels, ScalingsAreUndone) {
  const auto scaled = static_cast<float>(2.5 / std::numbers::ln10 * std::asinh((900 - 7) / 6.0));
  write_hdus("ps1.fits", {{plane(scaled), {"BSOFTEN = 3.", "BOFFSET = 7."}}});
  EXPECT_NEAR(read("ps1.fits").at(0).image.at(0, 0), 900, 0.01);
  write_hdus("cgs.fits", {{plane(3e-30F)}});
  write_hdus("erg.fits", {{plane(3), {"BSCALE  = 1E40"}, DOUBLE_IMG}});
  for (const auto& [name, flux] : {std::pair("cgs.fits", 3e-30), {"erg.fits", 3e40}}) {
    const io::Stamp stamp = read(name).at(0);
    EXPECT_NEAR(stamp.image.at(0, 0), 1.5, 0.5);
    EXPECT_NEAR(stamp.image.at(0, 0) * stamp.flux_unit / flux, 1, 1e-6);
  }
}

}  // namespace
}  // namespace vqmorph::test
