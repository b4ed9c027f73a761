// Pictures, and the HDF5 layouts of public data sets.
#include <png.h>
#include <turbojpeg.h>

#include <array>
#include <cmath>
#include <numeric>

#include "io/formats/raster.hpp"
#include "tests/support/reading.hpp"

namespace vqmorph::test {
namespace {

using io::Hdf5Id;

class Layouts : public Reading {
 protected:
  /// Adds a dataset to a file, which is made if need be. With no `values` nothing is written.
  static void add(const io::Path& path, const char* name, hid_t type,
                  const std::vector<hsize_t>& shape, const void* values,
                  const std::vector<hsize_t>& chunk = {}) {
    const Hdf5Id file(std::filesystem::exists(path)
                          ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                          : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
    if (!chunk.empty()) {
      H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data());
      H5Pset_fletcher32(layout);
    }
    const Hdf5Id data(H5Dcreate2(file, name, type, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    if (values != nullptr) {
      ASSERT_GE(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    }
  }

  static Hdf5Id text(std::size_t size) {
    Hdf5Id type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, size);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
  }

  /// As h5py stores them.
  static Hdf5Id booleans() {
    Hdf5Id type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : std::array<std::int8_t, 2>{0, 1}) {
      H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
    }
    return type;
  }

  static std::vector<std::uint8_t> bytes(std::size_t count) {
    std::vector<std::uint8_t> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  static void write_png(const char* path, png_uint_32 format, const void* pixels) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = image.height = 8;
    image.format = format;
    ASSERT_NE(png_image_write_to_file(&image, path, 0, pixels, 0, nullptr), 0);
  }
};

TEST_F(Layouts, MultimodalUniverseGivesItsMaskedRBandAndIds) {
  for (const hsize_t mask_bands : {0, 3}) {
    const std::string path = std::to_string(mask_bands) + ".hdf5";
    add(path, "image_array", H5T_NATIVE_FLOAT, {2, 3, 8, 8}, ramp(384).data());
    add(path, "image_ivar", H5T_NATIVE_FLOAT, {2, 3, 8, 8}, ramp(384, 7).data());
    add(path, "image_band", text(5), {2, 3}, "DES-GDES-IDES-RDES-GDES-IDES-R");
    add(path, "object_id", text(3), {2}, "a-1b-2");
    add(path, "OBJID", H5T_NATIVE_INT, {2}, std::array{7, 7}.data());
    for (const char* angle : {"ra", "dec"}) {
      add(path, angle, H5T_NATIVE_DOUBLE, {2}, std::array{1.0, 2.123456789}.data());
    }
    std::vector<std::int8_t> clean(384, 1);
    clean[mask_bands == 0 ? 64 + 9 : 5 * 64 + 9] = 0;
    add(path, "image_mask", booleans(),
        mask_bands == 0 ? std::vector<hsize_t>{2, 8, 8} : std::vector<hsize_t>{2, 3, 8, 8},
        clean.data());
    EXPECT_EQ(heads(path), (Heads{{"a-1", 128}, {"b-2", 320}}));
    EXPECT_EQ(heads(path, {.band = "i"}), (Heads{{"a-1", 64}, {"b-2", 256}}));
    EXPECT_EQ(read(path)[0].image.at(1, 1), 128 + 9);
    EXPECT_EQ(read(path).at(1).position.dec, 2.123456789);
    EXPECT_EQ(read(path, {.band = "i,r"}).at(1).other_bands.at(0).at(0, 0), 256);
    EXPECT_TRUE(std::isnan(read(path).at(1).image.at(1, 1)));
    EXPECT_TRUE(refused(path, "one of DES-G, DES-I, DES-R", {.band = "z"}));
  }
}

TEST_F(Layouts, GalaxyTenGivesItsGreenChannel) {
  add("Galaxy10.h5", "images", H5T_NATIVE_UINT8, {2, 8, 8, 3}, bytes(384).data());
  add("Galaxy10.h5", "ans", H5T_NATIVE_UINT8, {2}, bytes(2).data());
  EXPECT_EQ(heads("Galaxy10.h5"), (Heads{{"Galaxy10:0", 1}, {"Galaxy10:1", 193}}));
  EXPECT_EQ(read("Galaxy10.h5").at(1).flags, kNotLinear);
  EXPECT_EQ(heads("Galaxy10.h5", {.band = "blue"}).at(0).second, 2);
}

TEST_F(Layouts, TheAuthorsClippedStampsAreMarkedAsSuch) {
  const std::array<std::uint64_t, 1> id{UINT64_MAX};
  add("a.h5", "img_1sigma", H5T_NATIVE_FLOAT, {1, 1024}, ramp(1024).data());
  add("a.h5", "OBJID", H5T_NATIVE_UINT64, {1}, id.data());
  EXPECT_EQ(read("a.h5").at(0).recipe, "paper");
  add("a.h5", "img_raw", H5T_NATIVE_FLOAT, {1, 1024}, ramp(1024, 5).data());
  EXPECT_EQ(heads("a.h5"), (Heads{{"18446744073709551615", 5}}));
  EXPECT_EQ(read("a.h5").at(0).recipe, "");
}

TEST_F(Layouts, ADamagedChunkCostsOnlyItsOwnGalaxies) {
  const std::vector<float> pixels = ramp(192);
  add("a.h5", "images", H5T_NATIVE_FLOAT, {3, 8, 8}, pixels.data(), {1, 8, 8});
  std::string file = io::read_file("a.h5");
  file.at(file.find({reinterpret_cast<const char*>(&pixels[64]), 16}) + 2) = 'x';
  io::write_file("a.h5", file);
  const Heads found = heads("a.h5");
  ASSERT_EQ(found.size(), 3U);
  EXPECT_TRUE(contains(found[1].first, "checksum"));
  EXPECT_EQ(found[2], (Heads::value_type{"a:2", 128}));
}

TEST_F(Layouts, ClaimsPastALimitAreRefusedBeforeAnythingIsAllocated) {
  add("wide.h5", "images", H5T_NATIVE_FLOAT, {1, 8, 2'000'000}, nullptr, {1, 8, 8});
  add("many.h5", "images", H5T_NATIVE_FLOAT, {1'000'000'000'000, 8, 8}, nullptr, {1, 8, 8});
  add("bare.h5", "images", H5T_NATIVE_FLOAT, {90'000'000, 64, 64}, nullptr, {1, 8, 8});
  EXPECT_TRUE(skipped("wide.h5", "2000000 pixels across is over the limit"));
  EXPECT_TRUE(skipped("many.h5", "galaxies are over the limit"));
  EXPECT_TRUE(skipped("bare.h5", "nothing has been written"));
  io::Raster vast{60'000, 60'000, 3};
  EXPECT_TRUE(fails_with("over the limit", [&] { vast.allocate("a.png"); }));
}

TEST_F(Layouts, APngGivesItsStoredGreyOrGreen) {
  std::vector<std::uint16_t> deep(64, 40000);
  deep[1] = 258;
  write_png("grey.png", PNG_FORMAT_GRAY, bytes(64).data());
  write_png("deep.PNG", PNG_FORMAT_LINEAR_Y, deep.data());
  std::vector<std::uint8_t> colour = bytes(256);
  colour[4 * 5 + 3] = 0;
  write_png("colour.png", PNG_FORMAT_RGBA, colour.data());
  EXPECT_EQ(read("grey.png").at(0).image.pixels, ramp(64));
  EXPECT_EQ(read("deep.PNG").at(0).image.at(0, 1), 258);
  EXPECT_EQ(heads("."), (Heads{{"colour", 1}, {"deep", 40000}, {"grey", 0}}));
  EXPECT_EQ(heads("colour.png", {.band = "red"}), (Heads{{"colour", 0}}));
  EXPECT_TRUE(std::isnan(read("colour.png").at(0).image.at(0, 5)));
  io::write_file("cut.png", io::read_file("colour.png").substr(0, 70));
  EXPECT_TRUE(skipped("cut.png", "cut.png: damaged PNG"));
}

TEST_F(Layouts, AJpegGivesItsGreenAndIsSkippedIfCutShort) {
  std::vector<std::uint8_t> pixels;
  for (std::uint8_t row = 0; row < 64; ++row) {
    for (int column = 0; column < 48; ++column) {
      pixels.insert(pixels.end(), {10, static_cast<std::uint8_t>(100 + row), 200});
    }
  }
  std::string file(20000, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(file.data());
  unsigned long size = file.size();
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  ASSERT_EQ(tjCompress2(encoder.get(), pixels.data(), 48, 0, 64, TJPF_RGB, &buffer, &size,
                        TJSAMP_444, 98, TJFLAG_NOREALLOC),
            0);
  io::write_file("NGC 1.jpg", file.substr(0, size));
  io::write_file("cut.jpeg", file.substr(0, size - 40));
  const io::Stamp stamp = read("NGC 1.jpg").at(0);
  EXPECT_EQ(stamp.id, "NGC 1");
  EXPECT_EQ(stamp.flags, kNotLinear);
  EXPECT_EQ(stamp.image.width, 48);
  EXPECT_NEAR(stamp.image.at(50, 3), 150, 1.5);
  EXPECT_TRUE(skipped("cut.jpeg", "damaged or unsupported JPEG"));
}

}  // namespace
}  // namespace vqmorph::test
