#include "io/stamps.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <array>
#include <cmath>
#include <tuple>

#include "io/fits_table.hpp"
#include "io/hdf5_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;
using io::FitsFile;
using io::Hdf5File;
using io::Ids;

class Stamps : public InFolder {
 protected:
  static std::vector<io::Stamp> read(const io::Path& input, const io::ReadOptions& options = {}) {
    std::vector<io::Stamp> stamps;
    io::read_stamps({input}, options,
                    {[&](io::Stamp stamp) { stamps.push_back(std::move(stamp)); }});
    return stamps;
  }

  /// Each galaxy's id and first pixel.
  using Heads = std::vector<std::pair<std::string, float>>;
  static Heads heads(const io::Path& input, const io::ReadOptions& options = {}) {
    Heads found;
    for (const io::Stamp& stamp : read(input, options)) {
      found.emplace_back(stamp.id, stamp.image.at(0, 0));
    }
    return found;
  }

  static testing::AssertionResult refused(const io::Path& input, std::string_view reason,
                                          const io::ReadOptions& options = {}) {
    return fails_with(reason, [&] { read(input, options); });
  }

  static void write_stack(const io::Path& path, const io::Shape& shape, const Ids& ids = {},
                          const std::string& name = "images") {
    Hdf5File file = Hdf5File::create(path);
    file.write(name, shape,
               ramp(std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies())));
    if (!ids.empty()) {
      file.write(io::id_column(ids));
    }
    file.close();
  }
};

TEST_F(Stamps, AFolderIsReadByNameWhateverItIsCalled) {
  const io::Path folder = "~my [r] J12+34.Z (copy)";
  fs::create_directory(folder);
  write_image(folder / "b_1.5+2.FIT", {9, 8}, ramp(72, 2));
  write_image(folder / "a.fits", {9, 8}, ramp(72, 1));
  const std::string bytes = io::read_file(folder / "a.fits");
  gzFile zipped = gzopen((folder / "c.fits.gz").c_str(), "wb");
  gzwrite(zipped, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(zipped);
  io::write_file(folder / "d.fits", bytes.substr(0, 2 * 2880 + 72 * 4));  // With no padding.
  io::write_file(folder / "._a.fits", "resource fork");
  io::write_file(folder / "README.txt", "text");
  EXPECT_EQ(heads(folder), (Heads{{"a", 1}, {"b_1.5+2", 2}, {"c", 1}, {"d", 1}}));
  EXPECT_EQ(read(folder)[3].image.pixels, ramp(72, 1));
}

TEST_F(Stamps, OnlyTheCentreOfALargeImageIsRead) {
  write_image("big.fits", {301, 100, 1, 1}, ramp(30100));
  write_stack("big.h5", {1, 100, 301});
  for (const char* name : {"big.fits", "big.h5"}) {
    const Image image = read(name)[0].image;
    EXPECT_EQ(std::tuple(image.height, image.width), std::tuple(100, io::kWindow));
    EXPECT_EQ(image.at(1, (io::kWindow - 64) / 2), 301 + (301 - 64) / 2);
  }
}

TEST_F(Stamps, ScaledIntegersAndBlanksAreDecoded) {
  FitsFile file = FitsFile::create("a.fits");
  add_image(file, {8, 8}, ramp(64), "", SHORT_IMG);
  file.call(fits_write_key_lng, "BSCALE", 2, nullptr);
  file.call(fits_write_key_lng, "BZERO", 1000, nullptr);
  file.call(fits_write_key_lng, "BLANK", 5, nullptr);
  file.close();
  const Image image = read("a.fits")[0].image;
  EXPECT_EQ(image.at(0, 4), 1008);
  EXPECT_TRUE(std::isnan(image.at(0, 5)));
}

TEST_F(Stamps, TileCompressedImagesAreRead) {
  FitsFile file = FitsFile::create("a.fits.fz");
  file.call(fits_set_compression_type, RICE_1);
  add_image(file, {200, 100}, ramp(20000), "", LONG_IMG);
  file.close();
  EXPECT_EQ(read("a.fits.fz")[0].image.pixels, ramp(20000));
}

TEST_F(Stamps, TheScienceImageIsFoundOrAskedFor) {
  const auto write = [](const io::Path& path, const io::Texts& names) {
    FitsFile file = FitsFile::create(path);
    float first = 0;
    for (const std::string& name : names) {
      add_image(file, {8, 8}, ramp(64, ++first), name);
    }
    file.close();
  };
  write("a.fits", {"ERR", "OTHER", "SCI"});
  write("b.fits", {"", "WGT"});
  write("c.fits", {"", ""});
  write("d.fits", {"1237648720693755905", "1237648720693755907"});
  EXPECT_EQ(heads("a.fits"), (Heads{{"a", 3}}));
  EXPECT_EQ(heads("a.fits", {.hdu = "other"}), (Heads{{"a", 2}}));
  EXPECT_EQ(heads("b.fits"), (Heads{{"b", 1}}));
  EXPECT_TRUE(refused("c.fits", "--hdu"));
  EXPECT_TRUE(refused("c.fits", "no image in HDU 7", {.hdu = "7"}));
  EXPECT_EQ(heads("c.fits", {.hdu = "2"}), (Heads{{"c", 2}}));
  EXPECT_EQ(heads("c.fits", {.stack = true}), (Heads{{"c:0", 1}, {"c:1", 2}}));
  EXPECT_EQ(heads("d.fits"), (Heads{{"1237648720693755905", 1}, {"1237648720693755907", 2}}));
}

TEST_F(Stamps, ACubeIsBandsOrGalaxiesAndNeverAGuess) {
  const auto write = [](const io::Path& path, auto finish) {
    FitsFile file = FitsFile::create(path);
    add_image(file, {8, 8, 2}, ramp(128));
    finish(file);
    file.close();
  };
  write("bare.fits", [](const FitsFile&) {});
  write("bands.fits",
        [](const FitsFile& file) { file.call(fits_write_key_str, "BANDS", "gr", nullptr); });
  write("ids.fits",
        [](const FitsFile& file) { io::write_table(file, "T", {{"OBJID", io::Texts{"x", "y"}}}); });
  EXPECT_TRUE(refused("bare.fits", "bands or galaxies"));
  EXPECT_EQ(heads("bare.fits", {.band = "1"}), (Heads{{"bare", 64}}));
  EXPECT_EQ(heads("bare.fits", {.stack = true}), (Heads{{"bare:0", 0}, {"bare:1", 64}}));
  EXPECT_EQ(heads("bands.fits"), (Heads{{"bands", 64}}));
  EXPECT_EQ(heads("bands.fits", {.band = "G"}), (Heads{{"bands", 0}}));
  EXPECT_TRUE(refused("bands.fits", "no band z", {.band = "z"}));
  EXPECT_EQ(heads("ids.fits"), (Heads{{"x", 0}, {"y", 64}}));
}

TEST_F(Stamps, Hdf5LayoutsGiveTheSameGalaxies) {
  const Ids ids{"1237648720693755905", "1237648720693755907"};
  int number = 0;
  for (const io::Shape& shape : {io::Shape{2, 32, 32}, io::Shape{2, 32, 32, 1},
                                 io::Shape{2, 1, 32, 32}, io::Shape{2, 1024}}) {
    const io::Path path = std::to_string(++number) + ".h5";
    write_stack(path, shape, ids);
    EXPECT_EQ(heads(path), (Heads{{ids[0], 0}, {ids[1], 1024}}));
    EXPECT_EQ(read(path)[1].image.at(1, 2), 1024 + 34);
  }
  write_stack("last.h5", {32, 32, 2}, ids);
  EXPECT_EQ(read("last.h5")[1].image.at(1, 2), 2 * 34 + 1);
  write_stack("plain.h5", {2, 8, 8}, {}, "survey/cutouts");
  EXPECT_EQ(heads("plain.h5"), (Heads{{"plain:0", 0}, {"plain:1", 64}}));
}

TEST_F(Stamps, FixedLengthIdsKeepTheirLastDigit) {
  write_stack("a.h5", {1, 8, 8});
  {
    const io::Hdf5Id file(H5Fopen("a.h5", H5F_ACC_RDWR, H5P_DEFAULT));
    const io::Hdf5Id type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, 19);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    const io::Hdf5Id space(H5Screate(H5S_SCALAR));
    const io::Hdf5Id ids(
        H5Dcreate2(file, "OBJID", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    H5Dwrite(ids, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, "1237648720693755905");
  }
  EXPECT_EQ(heads("a.h5"), (Heads{{"1237648720693755905", 0}}));
}

TEST_F(Stamps, LzfChunksAreUnpacked) {
  Hdf5File::create("a.h5").close();
  {
    const io::Hdf5Id file(H5Fopen("a.h5", H5F_ACC_RDWR, H5P_DEFAULT));
    const std::array<hsize_t, 3> shape{1, 8, 8};
    const std::array<unsigned, 3> settings{4, 0x105, 64};
    const io::Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(layout, 3, shape.data());
    H5Pset_filter(layout, 32000, H5Z_FLAG_OPTIONAL, 3, settings.data());
    const io::Hdf5Id space(H5Screate_simple(3, shape.data(), nullptr));
    const io::Hdf5Id images(
        H5Dcreate2(file, "images", H5T_NATIVE_UINT8, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    // Two literal bytes, then 62 copied from one byte back.
    const std::array<std::uint8_t, 6> packed{1, 5, 7, 0xe0, 53, 0};
    const std::array<hsize_t, 3> origin{};
    H5Dwrite_chunk(images, H5P_DEFAULT, 0, origin.data(), packed.size(), packed.data());
  }
  std::vector<float> expected(64, 7);
  expected[0] = 5;
  EXPECT_EQ(read("a.h5")[0].image.pixels, expected);
}

TEST_F(Stamps, AnAmbiguousStackIsRefusedWithTheOptionThatSettlesIt) {
  write_stack("colour.h5", {2, 8, 8, 3});
  EXPECT_TRUE(refused("colour.h5", "--band"));
  EXPECT_EQ(heads("colour.h5", {.band = "1"}), (Heads{{"colour:0", 1}, {"colour:1", 193}}));
  write_stack("either.h5", {16, 16, 9});
  EXPECT_TRUE(refused("either.h5", "first or last"));
  write_stack("short.h5", {3, 8, 8}, {"a", "b"});
  EXPECT_TRUE(refused("short.h5", "3 images but 2 ids"));
  Hdf5File file = Hdf5File::create("two.h5");
  file.write("flux", {1, 8, 8}, ramp(64, 1));
  file.write("ivar", {1, 8, 8}, ramp(64, 2));
  file.close();
  EXPECT_TRUE(refused("two.h5", "--dataset: flux, ivar"));
  EXPECT_EQ(heads("two.h5", {.dataset = "/flux"}), (Heads{{"two:0", 1}}));
}

TEST_F(Stamps, BadFilesAreRefusedByName) {
  write_image("good.fits", {64, 64}, ramp(4096));
  write_stack("good.h5", {4, 64, 64});
  std::string fits = io::read_file("good.fits");
  io::write_file("short.fits", fits.substr(0, 4 * 2880UL));
  io::write_file("short.h5", io::read_file("good.h5").substr(0, 20000));
  io::write_file("huge.fits", fits.replace(fits.find("      64"), 8, "90000000"));
  io::write_file("empty.fits", "");
  io::write_file("page.fits", "<html>404</html>");
  FitsFile::create("bare.fits").close();
  fs::create_directory("nothing");
  EXPECT_TRUE(refused("short.fits", "short.fits: cut short"));
  EXPECT_TRUE(refused("huge.fits", "huge.fits: cut short"));
  EXPECT_TRUE(refused("short.h5", "short.h5: truncated"));
  EXPECT_TRUE(refused("empty.fits", "empty.fits: the file is empty"));
  EXPECT_TRUE(refused("page.fits", "page.fits: neither"));
  EXPECT_TRUE(refused("bare.fits", "bare.fits: holds no image"));
  EXPECT_TRUE(refused("nothing", "nothing: no FITS or HDF5"));
  EXPECT_TRUE(refused("absent.fits", "absent.fits: No such file"));
}

}  // namespace
}  // namespace vqmorph::test
