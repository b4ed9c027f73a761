#include "report/montage.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace vqmorph {
namespace {

TEST(Montage, DrawsTheFirstRowAtTheBottomAndWrapsAfterEightTiles) {
  std::vector<float> stamp(kStampPixels);
  stamp[0] = 1;
  const Picture picture = draw_montage(Tiles(9, stamp));
  EXPECT_EQ(picture.width, 8 * 130 + 2);
  EXPECT_EQ(picture.height, 2 * 130 + 2);
  EXPECT_EQ(std::ranges::count(picture.pixels, 255), 9 * 4);
  EXPECT_EQ(picture.pixels[129 * picture.width + 2], 255);
}

TEST(Overview, NumbersEachRow) {
  const std::vector<float> dark(kStampPixels);
  const Picture picture = draw_overview(std::vector<Tiles>{{dark}, {}});
  EXPECT_EQ(picture.height, 2 * 66 + 2);
  // A 1 has eight dots and a 2 has eleven, each of sixteen pixels.
  EXPECT_EQ(std::ranges::count(picture.pixels, 255), (8 + 11) * 16);
}

}  // namespace
}  // namespace vqmorph
