#include "io/images/stamps.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <array>
#include <cmath>
#include <tuple>

#include "io/formats/fits_table.hpp"
#include "io/formats/hdf5_file.hpp"
#include "tests/support/packing.hpp"
#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;
using io::FitsFile;
using io::Hdf5File;
using io::Ids;

using Stamps = Reading;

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
  io::write_file(folder / "e.fits.bz2", packed(bytes, "bzip2"));
  io::write_file(folder / "._a.fits", "resource fork");
  io::write_file(folder / "README.txt", "text");
  EXPECT_EQ(heads(folder), (Heads{{"a", 1}, {"b_1.5+2", 2}, {"c", 1}, {"d", 1}, {"e", 1}}));
  EXPECT_EQ(read(folder)[3].image.pixels, ramp(72, 1));
}

TEST_F(Stamps, OnlyTheCentreOfALargeImageIsRead) {
  write_image("big.fits", {1101, 100, 1, 1}, ramp(110100));
  write_stack("big.h5", {1, 100, 1101});
  for (const char* name : {"big.fits", "big.h5"}) {
    const Image image = read(name)[0].image;
    EXPECT_EQ(std::tuple(image.height, image.width), std::tuple(100, kWidestView));
    EXPECT_EQ(image.at(1, (kWidestView - 64) / 2), 1101 + (1101 - 64) / 2);
    const Image boxed = read(name, {.box = 120})[0].image;
    EXPECT_EQ(std::tuple(boxed.height, boxed.width), std::tuple(120, 120));
    EXPECT_TRUE(std::isnan(boxed.at(9, 0)));
    EXPECT_EQ(boxed.at(10, 0), (1101 - 120) / 2);
  }
}

TEST_F(Stamps, EveryBitpixGivesTheSamePixels) {
  for (const int bitpix : {BYTE_IMG, SBYTE_IMG, SHORT_IMG, USHORT_IMG, LONG_IMG, ULONG_IMG,
                           LONGLONG_IMG, FLOAT_IMG, DOUBLE_IMG}) {
    const std::string name = std::to_string(bitpix) + ".fits";
    FitsFile file = FitsFile::create(name);
    add_image(file, {8, 8}, ramp(64), "", bitpix);
    file.close();
    EXPECT_EQ(read(name)[0].image.pixels, ramp(64)) << bitpix;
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
  write("e.fits", {"HSC-G", "HSC-R", "IVAR_R"});
  write("d.fits", {"1237648720693755905", "1237648720693755907"});
  EXPECT_EQ(heads("a.fits"), (Heads{{"a", 3}}));
  EXPECT_EQ(heads("a.fits", {.hdu = "other"}), (Heads{{"a", 2}}));
  EXPECT_EQ(heads("b.fits"), (Heads{{"b", 1}}));
  EXPECT_EQ(heads("e.fits"), (Heads{{"e", 2}}));
  EXPECT_EQ(heads("e.fits", {.band = "g"}), (Heads{{"e", 1}}));
  EXPECT_TRUE(refused("c.fits", "`hdu`"));
  EXPECT_TRUE(skipped("c.fits", "no image in HDU 7", {.hdu = "7"}));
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
  EXPECT_EQ(heads("ids.fits", {.band = "r"}), (Heads{{"x", 0}, {"y", 64}}));
  EXPECT_EQ(heads("bands.fits", {.usual_band = "g"}), (Heads{{"bands", 0}}));

  FitsFile both = FitsFile::create("both.fits");
  add_image(both, {8, 8, 3, 2}, ramp(384));
  both.call(fits_write_key_str, "FILTERS", "g, r, z", nullptr);
  both.close();
  EXPECT_EQ(heads("both.fits"), (Heads{{"both:0", 64}, {"both:1", 256}}));
  write_image("deep.fits", {8, 8, 65}, ramp(4160));
  EXPECT_EQ(read("deep.fits").size(), 65U);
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
  EXPECT_TRUE(refused("colour.h5", "`band`"));
  EXPECT_EQ(heads("colour.h5", {.band = "1"}), (Heads{{"colour:0", 1}, {"colour:1", 193}}));
  write_stack("either.h5", {16, 16, 9});
  EXPECT_TRUE(refused("either.h5", "first or last"));
  write_stack("short.h5", {3, 8, 8}, {"a", "b"});
  EXPECT_TRUE(skipped("short.h5", "3 images but 2 ids"));
  Hdf5File file = Hdf5File::create("two.h5");
  file.write("flux", {1, 8, 8}, ramp(64, 1));
  file.write("ivar", {1, 8, 8}, ramp(64, 2));
  file.close();
  EXPECT_TRUE(refused("two.h5", "`dataset`: flux, ivar"));
  EXPECT_EQ(heads("two.h5", {.dataset = "/flux"}), (Heads{{"two:0", 1}}));
}

TEST_F(Stamps, BadFilesAreSkippedByName) {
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
  EXPECT_TRUE(skipped("short.fits", "short.fits: cut short"));
  EXPECT_TRUE(skipped("huge.fits", "huge.fits: cut short"));
  EXPECT_TRUE(skipped("short.h5", "short.h5: damaged or unsupported HDF5 (truncated"));
  EXPECT_TRUE(skipped("empty.fits", "empty.fits: the file is empty"));
  EXPECT_TRUE(skipped("page.fits", "page.fits: not a FITS, HDF5, PNG or JPEG"));
  EXPECT_TRUE(skipped("bare.fits", "bare.fits: holds no image"));
  EXPECT_TRUE(refused("nothing", "nothing: no FITS, HDF5"));
  EXPECT_TRUE(refused("absent.fits", "absent.fits: No such file"));
}

TEST_F(Stamps, AListOfPathsIsReadInItsOrderFromItsFolderOrOurs) {
  fs::create_directories("data/more");
  write_image("data/a.fits", {8, 8}, ramp(64, 1));
  write_image("data/b c.fits", {8, 8}, ramp(64, 2));
  write_image("data/more/d.fits", {8, 8}, ramp(64, 3));
  io::write_file("data/list.txt",
                 "\xEF\xBB\xBF# mine\r\n\"b c.fits\"\r\n\r\n data/a.fits \r\ngone.fits\nmore");
  const Heads expected{{"b c", 2}, {"a", 1}, {"No such file or directory", 0}, {"d", 3}};
  EXPECT_EQ(heads("data/list.txt"), expected);
  fs::rename("data/list.txt", "data/paths");
  EXPECT_EQ(heads("@data/paths"), expected);
  write_image("b c.fits", {8, 8}, ramp(64, 4));
  EXPECT_TRUE(refused("@data/paths", "both beside the list and in the working folder"));
  io::write_file("notes.txt", "r-band cutouts\n");
  EXPECT_TRUE(refused("notes.txt", "names no file that exists"));
}

TEST_F(Stamps, SubfoldersAreSearchedOnlyWhereThereAreNoImages) {
  for (const char* folder : {"top/healpix=2/old", "top/healpix=1", "top/run"}) {
    fs::create_directories(folder);
    write_image(io::Path(folder) / "a.fits", {8, 8}, ramp(64));
  }
  write_image("top/healpix=2/b.fits", {8, 8}, ramp(64, 1));
  io::write_file("top/run/model.h5", "a model");
  fs::create_directory_symlink(".", "top/loop");
  EXPECT_EQ(heads("top"), (Heads{{"a", 0}, {"b", 1}}));
  EXPECT_TRUE(
      contains(io::StampReader({{"top"}}).notes().at(0), "the 1 in its subfolders are not read"));
  write_image("top/footprint.fits", {8, 8}, ramp(64));
  EXPECT_TRUE(refused("top", "such as footprint.fits, and 2 more in its subfolders"));
}

TEST_F(Stamps, BytesAfterTheLastHduAreIgnoredButALostHduIsNot) {
  write_hdus("whole.fits", {{ramp(64, 1), {"EXTNAME = '1'"}}, {ramp(64, 2), {"EXTNAME = '2'"}}});
  const std::string bytes = io::read_file("whole.fits");
  for (const std::string& tail :
       {std::string("\n"), std::string(199, '\7'), std::string(2880, '\0')}) {
    io::write_file("a.fits", bytes + tail);
    EXPECT_EQ(heads("a.fits"), (Heads{{"1", 1}, {"2", 2}}));
  }
  io::write_file("a.fits", bytes.substr(0, bytes.rfind("XTENSION") + 400));
  EXPECT_TRUE(skipped("a.fits", "damaged"));
}

TEST_F(Stamps, ASpectralCubeIsNoStack) {
  FitsFile file = FitsFile::create("cube.fits");
  add_image(file, {8, 8, 70}, ramp(4480));
  file.call(fits_write_key_str, "CTYPE3", "AWAV", nullptr);
  file.close();
  EXPECT_TRUE(refused("cube.fits", "is a spectral cube"));
  EXPECT_EQ(heads("cube.fits", {.band = "2"}), (Heads{{"cube", 128}}));
}

TEST_F(Stamps, ADatasetForEachGalaxyIsReadWhenAskedFor) {
  Hdf5File file = Hdf5File::create("a.h5");
  file.write("ngc1", {8, 8}, ramp(64, 1));
  file.write("ngc2", {9, 9}, ramp(81, 2));
  file.close();
  EXPECT_TRUE(refused("a.h5", "`stack`"));
  EXPECT_EQ(heads("a.h5", {.stack = true}), (Heads{{"ngc1", 1}, {"ngc2", 2}}));
}

}  // namespace
}  // namespace vqmorph::test
