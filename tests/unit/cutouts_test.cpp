// Cutouts by a catalogue, and boxes by its radii.
#include <cmath>

#include "io/formats/fits_table.hpp"
#include "io/tables/catalogue.hpp"
#include "tests/support/packing.hpp"
#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

/// Frames of 400x300 pixels of an arcsecond on the equator, east to the left. Each pixel holds its
/// own number.
class Cutouts : public Reading {
 protected:
  void SetUp() override {
    Reading::SetUp();
    std::filesystem::create_directory("frames");
  }

  /// The pixel (200, 100), from 0, is at `ra`.
  static void write_frame(const std::string& name, double ra, const io::Texts& cards = {},
                          float first = 0, bool compress = false) {
    io::FitsFile file = io::FitsFile::create("frames/" + name);
    if (compress) {
      file.call(fits_set_compression_type, RICE_1);
    }
    add_image(file, {400, 300}, ramp(120000, first), "", LONG_IMG);
    file.call(fits_write_key_str, "CTYPE1", "RA---TAN", nullptr);
    file.call(fits_write_key_str, "CTYPE2", "DEC--TAN", nullptr);
    for (const auto& [key, value] :
         {std::pair("CRVAL1", ra), std::pair("CRVAL2", 0.0), std::pair("CRPIX1", 201.0),
          std::pair("CRPIX2", 101.0), std::pair("CD1_1", -1 / 3600.0),
          std::pair("CD2_2", 1 / 3600.0)}) {
      file.call(fits_write_key_dbl, key, value, 15, nullptr);
    }
    for (const std::string& card : cards) {
      file.call(fits_update_card, card.substr(0, card.find_first_of(" =")).c_str(), card.c_str());
    }
    file.close();
  }

  static std::vector<io::Stamp> cut(const std::string& table,
                                    const io::ReadOptions& options = {.box = 9}) {
    io::write_file("cat.csv", table);
    return read("frames", options, "cat.csv");
  }

  static float centre(const io::Stamp& stamp) {
    return stamp.fault.empty() ? stamp.image.at(stamp.image.height / 2, stamp.image.width / 2) : -1;
  }

  static constexpr float pixel(float x, float y) { return 400 * y + x; }
};

TEST_F(Cutouts, ThatShareTilesAreThoseOfTheFrameUnlessItChanges) {
  // So many that even a frame with no compression is read by tiles.
  constexpr Index kSide = 120;
  std::string table = "ra,dec\n";
  const auto place = [](Index row) { return std::pair(row * 37 % 400, row * 101 % 300); };
  for (Index row = 0; row < 30; ++row) {
    const auto [x, y] = place(row);
    table += fmt::format("{},{}\n", 1 + (200.5 - static_cast<double>(x) - 0.25) / 3600,
                         (static_cast<double>(y) - 100.25) / 3600);
  }
  io::write_file("cat.csv", table);
  for (const bool compress : {false, true}) {
    std::filesystem::remove("frames/a.fits");
    write_frame("a.fits", 1, {}, 0, compress);
    const io::StampReader reader({{"frames"}, {.box = kSide}, "cat.csv"});
    const auto expect_rows = [&](Range rows, float first) {
      Index row = rows.first;
      const auto check = [&](const io::Stamp& stamp) {
        const auto [x, y] = place(row++);
        Image frame(300, 400);
        frame.pixels = ramp(120000, first);
        const Image expected = crop(frame, y - kSide / 2, x - kSide / 2, kSide, kSide);
        EXPECT_TRUE(std::ranges::equal(stamp.image.pixels, expected.pixels, [](float a, float b) {
          return a == b || (std::isnan(a) && std::isnan(b));
        })) << row;
      };
      reader.read({check}, {{0, 1}, rows});
      EXPECT_EQ(row, rows.last);
    };
    expect_rows({0, 10}, 0);
    expect_rows({10, 20}, 0);
    const auto written = std::filesystem::last_write_time("frames/a.fits");
    std::filesystem::remove("frames/a.fits");
    write_frame("a.fits", 1, {}, 1e6, compress);
    std::filesystem::last_write_time("frames/a.fits", written + std::chrono::seconds(5));
    expect_rows({20, 30}, 1e6);
  }
}

TEST_F(Cutouts, FromAPackedFrameUnpackItOnceUnlessItChanges) {
  const auto pack_frame = [](const std::string& name, double ra, float first) {
    write_frame(name, ra, {}, first);
    io::write_file("frames/" + name + ".gz", packed(io::read_file("frames/" + name), "gzip"));
    std::filesystem::remove("frames/" + name);
  };
  pack_frame("a.fits", 0, 0);
  pack_frame("b.fits", 1, 1e6);
  io::write_file("cat.csv", "ra,dec\n0,0\n1,0\n0,0.01\n1,0.01\n");
  const io::StampReader reader({{"frames"}, {.box = 9}, "cat.csv"});
  const auto centres = [&](Range rows) {
    std::vector<float> found;
    reader.read({[&](const io::Stamp& stamp) { found.push_back(centre(stamp)); }}, {{0, 1}, rows});
    return found;
  };
  EXPECT_EQ(centres({0, 2}), (std::vector<float>{pixel(200, 100), 1e6 + pixel(200, 100)}));
  // Only the copy that was kept can now give the first frame's pixels.
  const auto written = std::filesystem::last_write_time("frames/a.fits.gz");
  io::write_file("frames/a.fits.gz", "spoilt");
  std::filesystem::last_write_time("frames/a.fits.gz", written);
  pack_frame("b.fits", 1, 2e6);
  std::filesystem::last_write_time("frames/b.fits.gz", written + std::chrono::seconds(5));
  EXPECT_EQ(centres({2, 4}), (std::vector<float>{pixel(200, 136), 2e6 + pixel(200, 136)}));
}

TEST_F(Cutouts, ComeInTheCataloguesOrderFromTheFrameWithMostRoom) {
  write_frame("a.fits", 0);
  write_frame("b.fits.fz", 0.05, {}, 1e6, true);  // 180 pixels to the east.
  const std::vector<io::Stamp> stamps =
      cut("objID,RA,Dec\n18446744073709551615,0.04,0.01\nwest,359.99,0\nfar,180,0\n"
          "edge,359.945,0\nodd,12h,x\nclock,00:00:00.2,-00:00:30\n");
  ASSERT_EQ(stamps.size(), 6U);
  EXPECT_EQ(stamps[0].id, "18446744073709551615");
  EXPECT_EQ(stamps[0].file, "frames/b.fits.fz");
  EXPECT_EQ(centre(stamps[0]), 1e6 + pixel(236, 136));
  EXPECT_EQ(centre(stamps[1]), pixel(236, 100));
  EXPECT_EQ(stamps[2].fault, "its position, 180.00000 +0.00000, is on no frame");
  EXPECT_EQ(stamps[3].image.at(4, 5), pixel(399, 100));
  EXPECT_TRUE(std::isnan(stamps[3].image.at(4, 6)));
  EXPECT_EQ(stamps[4].fault, "its Dec is 'x', which is not a declination");
  EXPECT_EQ(centre(stamps[5]), pixel(197, 70));
  EXPECT_EQ(cut("ra dec\n0 0\n", {}).at(0).id, "cat:0");
  EXPECT_EQ(cut("ra dec\n0 0\n", {}).at(0).image.width, kUsualView);
}

TEST_F(Cutouts, ShardsOfTheCatalogueHoldEachRowOnce) {
  write_frame("a.fits", 10);
  io::write_file("frames/broken.fits", "");
  std::string table = "id,ra,dec\n";
  for (int i = 0; i < 600; ++i) {
    table += fmt::format("{},10,{}\n", i, (i % 200) / 3600.0);
  }
  io::write_file("cat.csv", table);
  const io::StampReader reader({{"frames"}, {.box = 9}, "cat.csv"});
  std::vector<float> seen;
  for (const io::StampShard& shard : reader.divide()) {
    reader.read({[&](const io::Stamp& stamp) { seen.push_back(centre(stamp)); }}, shard);
  }
  ASSERT_EQ(seen.size(), 601U);
  EXPECT_EQ(seen[0], -1);
  EXPECT_EQ(seen[600], pixel(200, 299));
}

TEST_F(Cutouts, FollowDistortionsAndExchangedAxes) {
  write_frame("sip.fits", 10,
              {"CTYPE1  = 'RA---TAN-SIP'", "CTYPE2  = 'DEC--TAN-SIP'", "A_ORDER = 2", "B_ORDER = 2",
               "A_2_0   = 0.002"});
  write_frame("swapped.fits", 0, {"CTYPE1  = 'DEC--TAN'", "CTYPE2  = 'RA---TAN'", "CRVAL2  = 50"});
  // u + 0.002 u^2 = 120 where u = 100.
  const auto stamps = cut(fmt::format("id,ra,dec\na,{},0\nb,50.01,0.02\n", 10 - 120 / 3600.0));
  EXPECT_EQ(centre(stamps.at(0)), pixel(300, 100));
  EXPECT_EQ(centre(stamps.at(1)), pixel(128, 136));
}

TEST_F(Cutouts, AreNeverTakenFromTheWrongBandOrSystem) {
  const std::string table = "id,ra,dec\na,10,0\n";
  write_frame("g.fits", 10, {"FILTER  = 'g DECam'"}, 1);
  write_frame("r.fits", 10, {"FILTER  = 'r DECam'"}, 2);
  EXPECT_EQ(centre(cut(table).back()), 2 + pixel(200, 100));
  EXPECT_EQ(centre(cut(table, {.band = "g", .box = 9}).back()), 1 + pixel(200, 100));
  EXPECT_TRUE(fails_with("none is z; give `band`", [&] { cut(table, {.band = "z"}); }));
  write_frame("r.weight.fits", 10, {}, -pixel(200, 100));
  EXPECT_TRUE(std::isnan(centre(cut(table).at(0))));
  write_frame("r.copy.fits", 10);
  EXPECT_TRUE(fails_with("cover the same sky", [&] { cut(table); }));
}

TEST_F(Cutouts, AreFoundInEachSystemOfCoordinates) {
  struct Case {
    io::Texts cards;
    double ra;  ///< Of 150, +40, by astropy.
    double dec;
  };
  for (auto [cards, ra, dec] :
       {Case{{"EQUINOX = 1950."}, 150.755559, 39.758038},
        Case{{"RADESYS = 'FK4'", "EQUINOX = 2000."}, 150.000255, 40.000050},
        Case{{"EQUINOX = 'J1975'"}, 150.378198, 39.879235},
        Case{{"CTYPE1  = 'GLON-TAN'", "CTYPE2  = 'GLAT-TAN'"}, 139.686138, 64.183640},
        Case{{"CTYPE1  = 'ELON-TAN'", "CTYPE2  = 'ELAT-TAN'"}, 171.788955, 47.910913}}) {
    std::filesystem::remove("frames/a.fits");
    // Pixels of a tenth of an arcsecond.
    cards.insert(cards.end(), {"CRVAL2  = 40", "CD1_1   = -2.8D-5", "CD2_2   = 2.8D-5"});
    write_frame("a.fits", 150, cards);
    EXPECT_EQ(centre(cut(fmt::format("ra,dec\n{},{}\n", ra, dec)).at(0)), pixel(200, 100))
        << cards[0];
  }
}

TEST_F(Cutouts, HeadersMeanWhatTheirPipelinesMeant) {
  const auto found = [](const io::Texts& cards) {
    std::filesystem::remove("frames/a.fits");
    write_frame("a.fits", 10, cards);
    return centre(cut(fmt::format("ra,dec\n{},0\n", 10 - 120 / 3600.0)).at(0));
  };
  EXPECT_EQ(found({"A_ORDER = 2", "B_ORDER = 2", "A_2_0   = 0.002"}),
            pixel(320, 100));                                            // Drizzled.
  EXPECT_EQ(found({"PV1_1   = 1.2", "PV2_1   = 1."}), pixel(300, 100));  // By SCAMP.
  EXPECT_EQ(found({"CPDIS1  = 'Lookup'", "DP1     = 'NAXES: 2'", "CPDIS2  = 'Lookup'",
                   "DP2     = 'NAXES: 2'"}),
            pixel(320, 100));
  EXPECT_EQ(found({"XPIXELSZ= 3.76", "YPIXELSZ= 3.76", "WAT1_001= 'wtype=tan'"}), pixel(320, 100));
  EXPECT_TRUE(fails_with("CD1_1 is 'x'", [&] { found({"CD1_1   = 'x'"}); }));
  EXPECT_TRUE(fails_with("EPOCH is 2014.3", [&] { found({"EPOCH   = 2014.3"}); }));
  EXPECT_TRUE(fails_with("Unrecognized projection code",
                         [&] { found({"CTYPE1  = 'RA---XYZ'", "CTYPE2  = 'DEC--XYZ'"}); }));
}

TEST_F(Cutouts, ComeFromAnotherFrameWhereTheRoomiestIsBlank) {
  write_hdus("frames/wide.fits", {{std::vector(3600, 0.F), wcs_cards(10, 60)}});
  write_hdus("frames/inherited.fits", {{std::vector(400, 7.F)}}, wcs_cards(10, 20));
  const io::Stamp stamp = cut("id,ra,dec\na,10,0\n").at(0);
  EXPECT_EQ(centre(stamp), 7);
  EXPECT_EQ(stamp.file, "frames/inherited.fits");
  EXPECT_EQ(stamp.position.ra, 10);
}

TEST_F(Cutouts, CataloguesReadTheSameHoweverTheyWereSaved) {
  const std::string rows = "11,15,1\n22,30,-2\n";
  const std::string radians =
      "11 0.261799387799 0.017453292520\n22 0.523598775598 -0.034906585040\n";
  for (const std::string& table :
       {packed("id,ra,dec\n11,15,1\n", "bzip2") + packed("22,30,-2\n", "bzip2"),
        packed("id,ra,dec\n" + rows, "xz"), packed("id,ra,dec\n" + rows, "zstd"),
        "id,ra,dec\n#33,1,1\n" + rows,
        "# %ECSV 1.0\n# ---\n# datatype:\n# - name: ra\n#   unit: rad\n# - {datatype: x, name: "
        "dec, unit: rad}\nid ra dec\n" +
            radians,
        " id ra             dec\n    rad            rad\n--- -------------- ---\n" + radians,
        std::string(
            "id\tra\tdec\n \tdeg\tdeg\n--\t--\t--\n11\t15:00:00\t1:00\n22\t30:00:00\t-2:00\n"),
        std::string("id,a,b,ra,dec\n11,\",\",15,1\n22,x,\",30,-2\n"),
        std::string(
            "# id ra dec\n1.100000000000000000e+01 15 1\n2.200000000000000000e+01 30 -2\n")}) {
    io::write_file("cat.csv", table);
    std::string found;
    for (const io::Catalogue::Entry& entry : io::read_catalogue("cat.csv", {}).entries) {
      found +=
          fmt::format("{},{:.6g},{:.6g}{}\n", entry.id, entry.ra, entry.dec, entry.position_fault);
    }
    EXPECT_EQ(found, rows) << table;
  }
}

TEST_F(Cutouts, RadiiSizeTheBoxesInAUnitThatIsNeverGuessed) {
  write_frame("a.fits", 10, {"CD1_1   = -1.388888889E-4", "CD2_2   = 1.388888889E-4"});
  const std::string rows = "id ra dec r50\na 10 0 3\nb 10 0 -9999\nc 10 0 900\n";
  EXPECT_TRUE(fails_with("`radius_unit`", [&] { cut(rows, {.radius_column = "R50"}); }));
  EXPECT_EQ(
      cut(rows, {.radius_column = "r50", .radius_unit = "pixel", .box_radii = 4})[0].image.width,
      12);
  const auto stamps =
      cut("# %ECSV 1.0\n# datatype:\n# - {name: r50, unit: arcsec, datatype: float64}\n" + rows,
          {.radius_column = "r50"});
  EXPECT_EQ(stamps.at(0).image.width, 48);
  EXPECT_TRUE(stamps[0].boxed);
  EXPECT_EQ(stamps.at(1).fault, "its r50 is '-9999', which is not a radius");
  EXPECT_TRUE(contains(stamps.at(2).fault, "14400 pixels is over the limit"));
}

TEST_F(Cutouts, StampsWithNoWcsFindTheirRadiiById) {
  write_stack("frames/s.h5", {2, 40, 40}, {"7", "8"});
  const std::string table = "ID;RA;DEC;r\n8;1,5;2,5;2,5\n";
  const auto stamps = cut(table, {.radius_column = "r", .radius_unit = "pixel"});
  EXPECT_EQ(stamps.at(0).fault, "cat.csv has no row with its id");
  EXPECT_EQ(stamps.at(1).image.width, 20);
  EXPECT_EQ(stamps[1].image.at(0, 0), 1600 + 10 * 40 + 10);
  io::ReadOptions angles{.radius_column = "r", .radius_unit = "arcsec"};
  EXPECT_TRUE(fails_with("`pixel_scale`", [&] { cut(table, angles); }));
  angles.pixel_scale = 0.25;
  EXPECT_EQ(cut(table, angles).at(1).image.width, 80);
  EXPECT_TRUE(fails_with("no input is a frame", [&] { cut(table); }));
}

TEST_F(Cutouts, ABadCatalogueIsRefusedWithTheCause) {
  write_frame("a.fits", 10);
  const auto refuses = [](const std::string& table, std::string_view cause,
                          const io::ReadOptions& options = {}) {
    return fails_with(cause, [&] { cut(table, options); });
  };
  EXPECT_TRUE(refuses("id,x,y\n1,2,3\n", "`ra_column`"));
  EXPECT_TRUE(refuses("id,ra,dec\n", "has no rows"));
  EXPECT_TRUE(refuses("id,ra,dec\n1,10,0\n1,10,0\n", "the id 1 occurs twice"));
  EXPECT_TRUE(refuses("id,ra,dec\n1.23765E+18,10,0\n", "has lost digits"));
  EXPECT_TRUE(refuses("id,ra,dec\n1237648720694476800.0,10,0\n", "has lost digits"));
  EXPECT_TRUE(refuses(
      "id,ra,dec\n1237648720694470000,1,0\n1237648720694480000,1,0\n1237648720694490000,1,0\n",
      "have lost digits"));
  EXPECT_TRUE(refuses("id,ra,dec,n\n1,10,0,\"a\n2,10,0,b\"\n", "encloses whole rows"));
  EXPECT_TRUE(refuses(packed("id,ra,dec\n1,10,0\n", "bzip2").substr(0, 30), "cannot be unpacked"));
  EXPECT_TRUE(refuses("PAR1", "format=\"parquet\""));
  EXPECT_TRUE(refuses("<?xml?>\n<VOTABLE>", "is a VOTable"));
  EXPECT_TRUE(refuses("\\key=1\n|id|ra|dec|\n|int|x|x|\n 1 10 0\n", "an IPAC table"));
  EXPECT_TRUE(refuses("#   1 NUMBER  x\n#   2 ALPHA_J2000 y\n1 10\n", "SExtractor"));
  EXPECT_TRUE(refuses("id,ra,dec\n1,10,0\n", "has no column pgc", {.id_column = "pgc"}));
  EXPECT_EQ(cut("id,ra,dec\n1,10,5,0,2\n").at(0).fault, "its row's cells do not match the header");
}

}  // namespace
}  // namespace vqmorph::test
