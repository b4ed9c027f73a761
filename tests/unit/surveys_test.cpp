// A download of each survey in the table, as it comes.
#include "io/images/surveys.hpp"

#include "io/images/bands.hpp"
#include "io/text.hpp"
#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

class Surveys : public Reading {
 protected:
  using Places = std::vector<Index>;
  static constexpr Index kSide = 16;

  static Hdu light(io::Texts cards = {}, float value = 5) {
    return {std::vector(kSide * kSide, value), std::move(cards)};
  }

  /// Pixel n has only bit n.
  static Hdu bits(io::Texts cards = {}) {
    Hdu mask{std::vector<float>(kSide * kSide), std::move(cards), LONG_IMG};
    for (int n = 0; n < 25; ++n) {
      mask.pixels[n] = std::ldexp(1.F, n);
    }
    return mask;
  }

  static Places missing(const io::Stamp& stamp) {
    EXPECT_EQ(stamp.fault, "");
    Places places;
    for (Index i = 0; const float pixel : stamp.image.pixels) {
      places.insert(places.end(), std::isnan(pixel) ? 1 : 0, i++);
    }
    return places;
  }

  /// Of the download's one galaxy.
  static Places bad_bits(const io::Path& input, const io::ReadOptions& options = {}) {
    const std::vector<io::Stamp> stamps = read(input, options);
    EXPECT_EQ(stamps.size(), 1U);
    return missing(stamps.at(0));
  }

  static Places bad_bits_of(const io::Texts& mask, const io::Texts& primary = {}) {
    std::filesystem::remove("a.fits");
    write_hdus("a.fits", {light(), bits(mask)}, primary);
    return bad_bits("a.fits");
  }

  static Places all_but(const Places& good) {
    Places places(25);
    std::iota(places.begin(), places.end(), 0);
    std::erase_if(places, [&](Index bit) { return std::ranges::count(good, bit) > 0; });
    return places;
  }
};

TEST_F(Surveys, EachRowHasASource) {
  for (const io::Survey& survey : io::surveys()) {
    EXPECT_GT(survey.source.size(), 10U) << survey.name;
  }
}

TEST_F(Surveys, ALegacyBrickHasOneMaskForAllBandsAndManyOtherFiles) {
  const std::string stem = "in/legacysurvey-0532m280-";
  for (const char* band : {"g", "r", "i", "z"}) {
    for (const char* kind : {"image", "invvar", "model", "chi2", "copsf"}) {
      write_hdus(fmt::format("{}{}-{}.fits", stem, kind, band),
                 {light({fmt::format("FILTER  = '{}'", band)})});
    }
  }
  write_hdus(stem + "maskbits.fits",
             {bits({"EXTNAME = 'MASKBITS'"}), light({"EXTNAME = 'WISEM1'"}, 255),
              light({"EXTNAME = 'WISEM2'"}, 255)});
  write_hdus(stem + "ccds.fits", {});
  for (const char* picture : {"image.jpg", "model.jpg", "wise.jpg"}) {
    io::write_file(stem + picture, "\xFF\xD8\xFF");
  }
  EXPECT_EQ(bad_bits("in"), (Places{3, 6}));
  EXPECT_EQ(bad_bits("in", {.band = "g"}), (Places{2, 5}));
  EXPECT_EQ(bad_bits("in", {.band = "i"}), (Places{14, 15}));
  EXPECT_EQ(bad_bits("in", {.band = "z"}), (Places{4, 7}));
  EXPECT_TRUE(contains(io::StampReader({{"in"}}).notes().at(0), "3 pictures"));
}

TEST_F(Surveys, RubinAndHscNameTheirPlanes) {
  io::Texts cards{"EXTNAME = 'MASK'"};
  for (int n = 0; const std::string& name :
                  io::split("NO_DATA INTERPOLATED COSMIC_RAY SATURATED REJECTED DETECTED", " ")) {
    cards.push_back(fmt::format("MSKN{:04}= '{}'", n, name));
    cards.push_back(fmt::format("MSKM{:04}= {}", n, 1 << n));
    ++n;
  }
  write_hdus("dp2.fits", {light({"EXTNAME = 'IMAGE'"}), bits(cards),
                          bits({"EXTNAME = 'MASK_FRACTIONS/REJECTED'"})});
  EXPECT_EQ(bad_bits("dp2.fits"), (Places{0, 3}));
  EXPECT_EQ(
      bad_bits_of({"EXTTYPE = 'MASK'", "MP_SAT  = 1", "MP_CR   = 3", "HIERARCH MP_NO_DATA = 8"}),
      (Places{1, 8}));
}

TEST_F(Surveys, AEuclidTilesFilesShareOnlyTheirTileAndBand) {
  int count = 0;
  const auto write = [&](const std::string& product, const Hdu& hdu) {
    ++count;
    write_hdus(
        fmt::format("in/EUC_MER_{0}_TILE102070858-{1:X}ED_2024110{1}T125727.7{1}Z_00.00.fits",
                    product, count % 10),
        {hdu});
  };
  for (const std::string band : {"VIS", "NIR-H", "DES-Z"}) {
    const io::Texts cards{fmt::format("FILTER  = '{}'", io::replaced(band, "-", "_"))};
    write("BGSUB-MOSAIC-" + band, light(cards));
    write("MOSAIC-" + band + "-RMS", light(cards));
    write("MOSAIC-" + band + "-FLAG", bits(cards));
    write("BGMOD-" + band, light(cards));
    write("GRID-PSF-" + band, light(cards));
  }
  write("FINAL-SEGMAP", bits());
  EXPECT_EQ(bad_bits("in", {.band = "vis"}), Places{0});
  EXPECT_EQ(bad_bits("in", {.band = "H"}), Places{0});
  EXPECT_EQ(bad_bits("in", {.band = "z"}), Places{});
}

TEST_F(Surveys, EuclidsQuadrantsAreNoBandsAndComeInAnyOrder) {
  Hdu other = bits({"EXTNAME = '1-1.H.FLG'"});
  std::ranges::reverse(other.pixels);
  write_hdus("f.fits",
             {light(wcs_cards(10, kSide, 1, {"EXTNAME = '1-1.G.SCI'"})),
              light(wcs_cards(11, kSide, 1, {"EXTNAME = '1-1.H.SCI'"})), other,
              bits({"EXTNAME = '1-1.G.FLG'"})},
             {"TELESCOP= 'Euclid'", "INSTRUME= 'VIS'"});
  io::write_file("c.csv", "ra,dec\n10,0\n11,0\n");
  const std::vector<io::Stamp> stamps = read("f.fits", {.band = "vis", .box = kSide}, "c.csv");
  EXPECT_EQ(missing(stamps.at(0)), Places{0});
  EXPECT_EQ(missing(stamps.at(1)), Places{kSide * kSide - 1});
  EXPECT_EQ(bad_bits_of({"EXTNAME = 'DET11.DQ'"}, {"TELESCOP= 'Euclid'", "INSTRUME= 'NISP'"}),
            Places{0});
}

TEST_F(Surveys, SpaceTelescopesQualityBits) {
  const io::Texts dq{"EXTNAME = 'DQ'"};
  EXPECT_EQ(bad_bits_of(dq, {"TELESCOP= 'HST'", "DETECTOR= 'WFC'"}), all_but({4, 6}));
  EXPECT_EQ(bad_bits_of(dq, {"TELESCOP= 'HST'", "DETECTOR= 'IR'"}), all_but({4, 6, 9, 13}));
  EXPECT_EQ(bad_bits_of(dq, {"TELESCOP= 'HST'", "INSTRUME= 'WFPC2'"}), all_but({10}));
  EXPECT_EQ(bad_bits_of(dq, {"TELESCOP= 'JWST'"}), Places{0});
  EXPECT_EQ(bad_bits_of(dq, {"TELESCOP= 'Roman'"}), Places{0});
}

TEST_F(Surveys, GroundBasedMasks) {
  EXPECT_EQ(bad_bits_of({"EXTNAME = 'MSK'"}), all_but({5, 11, 12, 13, 14}));
  EXPECT_EQ(bad_bits_of({"EXTNAME = 'MASK'"}, {"HIERARCH FPA.FILTER = 'r.00000'"}),
            (Places{0, 1, 2, 3, 4, 5, 6, 8, 13}));
}

TEST_F(Surveys, WeightsAndByProductsAreKnownByEachSurveysNames) {
  Hdu weights = light({}, 1);
  weights.pixels[2] = 0;
  for (const auto& [stem, science, weight, other] :
       {std::array{"hlsp_candels_hst_f160w_v1.0_", "drz", "wht", "exp"},
        {"j8pu01010_", "drc", "drc_wht", "drc_context"},
        {"jw01345_f200w_", "i2d", "wht", "segm"},
        {"rings.v3.skycell.0960.017.stk.r.", "unconv", "unconv.wt", "unconv.num"},
        {"KiDS_DR4.0_13.5_-28.2_r_", "sci", "wei", "rms"}}) {
    std::filesystem::remove_all("in");
    write_hdus(fmt::format("in/{}{}.fits", stem, science), {light()});
    write_hdus(fmt::format("in/{}{}.fits", stem, weight), {weights});
    write_hdus(fmt::format("in/{}{}.fits", stem, other), {light()});
    EXPECT_EQ(bad_bits("in"), Places{2}) << stem;
  }
  write_hdus("mine/a.fits", {light()});
  write_hdus("mine/a_exp.fits", {light()});
  EXPECT_EQ(read("mine").size(), 2U);
}

TEST_F(Surveys, FiltersHaveTheirWavelengths) {
  for (const auto& [name, microns] : {std::pair("F814W", 0.814),
                                      {"F350LP", 0.35},
                                      {"F547M", 0.547},
                                      {"F658N", 0.658},
                                      {"F300W", 0.3},
                                      {"F140LP", 0.14},
                                      {"F170W", 0.17},
                                      {"FQ750N", 0.75},
                                      {"F1042M", 1.042},
                                      {"F098M", 0.98},
                                      {"F160W", 1.6},
                                      {"F222M", 2.22},
                                      {"F444W", 4.44},
                                      {"F150W2", 1.5},
                                      {"F1000W", 10},
                                      {"F158", 1.58}}) {
    EXPECT_NEAR(io::wavelength_of(name).value_or(0), microns, 1e-9) << name;
  }
  for (const char* word : {"f", "fq", "f123", "field", "f12w"}) {
    EXPECT_EQ(io::wavelength_of(word), std::nullopt) << word;
  }
}

}  // namespace
}  // namespace vqmorph::test
