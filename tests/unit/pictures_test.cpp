#include <gtest/gtest.h>

#include <algorithm>

#include "report/montage.hpp"
#include "report/thumbnail.hpp"
#include "sim/render.hpp"

namespace vqmorph {
namespace {

Picture dark() {
  return {kThumbnailSide, kThumbnailSide,
          std::vector<std::uint8_t>(kThumbnailSide * kThumbnailSide)};
}

TEST(Montage, WrapsAfterEightTiles) {
  Picture tile = dark();
  tile.pixels[1] = 255;
  const Picture picture = draw_montage(Tiles(9, &tile));
  EXPECT_EQ(picture.width, 8 * 98 + 2);
  EXPECT_EQ(picture.height, 2 * 98 + 2);
  EXPECT_EQ(std::ranges::count(picture.pixels, 255), 9);
  EXPECT_EQ(picture.pixels[100 * picture.width + 3], 255);
}

TEST(Overview, NumbersEachRow) {
  const Picture tile = dark();
  const Picture picture = draw_overview(std::vector<Tiles>{{&tile}, {}});
  EXPECT_EQ(picture.height, 2 * 98 + 2);
  // A 1 has eight dots and a 2 has eleven, each of sixteen pixels.
  EXPECT_EQ(std::ranges::count(picture.pixels, 255), (8 + 11) * 16);
}

TEST(Portrait, FramesAGalaxyToItsSizeTheWayUpThatItsViewersDo) {
  const auto thumbnail = [](double size, bool top_down) {
    Galaxy galaxy;
    galaxy.bulge = {1, size};
    galaxy.clumps = {{0.3, size / 6, 0.5, 1, 0, 0, 2.5 * size}};
    return draw_thumbnail({render(galaxy, 256)}, true, top_down);
  };
  const auto lit = [](const Picture& picture, Index first_row, Index rows) {
    return std::count_if(&picture.pixels[first_row * kThumbnailSide],
                         &picture.pixels[(first_row + rows) * kThumbnailSide - 1],
                         [](std::uint8_t grey) { return grey > 160; });
  };
  EXPECT_GT(lit(thumbnail(8, false), 0, 30), 20);
  EXPECT_EQ(lit(thumbnail(8, true), 0, 30), 0);
  EXPECT_NEAR(static_cast<double>(lit(thumbnail(24, false), 0, 96)) /
                  static_cast<double>(lit(thumbnail(8, false), 0, 96)),
              1, 0.3);
}

}  // namespace
}  // namespace vqmorph
