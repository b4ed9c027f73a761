#include "report/montage.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "report/thumbnail.hpp"

namespace vqmorph {
namespace {

constexpr Index kGap = 2;
constexpr std::uint8_t kBackground = 48;

Picture blank(Index rows, Index columns, bool colour) {
  const Index height = rows * (kThumbnailSide + kGap) + kGap;
  const Index width = columns * (kThumbnailSide + kGap) + kGap;
  const Index channels = colour ? 3 : 1;
  return {height, width, std::vector(height * width * channels, kBackground), channels};
}

bool has_colour(const Tiles& tiles) {
  return std::ranges::any_of(
      tiles, [](const Picture* tile) { return tile != nullptr && tile->channels > 1; });
}

void fill_square(Picture& picture, Index top, Index left, Index side, std::uint8_t grey) {
  for (Index y = top; y < top + side; ++y) {
    std::fill_n(&picture.pixels[(y * picture.width + left) * picture.channels],
                side * picture.channels, grey);
  }
}

void draw_tile(Picture& picture, Index row, Index column, const Picture& tile) {
  const Index top = kGap + row * (kThumbnailSide + kGap);
  const Index left = kGap + column * (kThumbnailSide + kGap);
  for (Index y = 0; y < kThumbnailSide; ++y) {
    std::uint8_t* line = &picture.pixels[((top + y) * picture.width + left) * picture.channels];
    for (Index i = 0; i < kThumbnailSide * picture.channels; ++i) {
      line[i] = tile.pixels[y * kThumbnailSide * tile.channels +
                            (tile.channels == picture.channels ? i : i / 3)];
    }
  }
}

void draw_number(Picture& picture, Index row, Index number) {
  // Three dots by five: an octal digit a line, from the top.
  constexpr std::array<unsigned, 10> kDigits{075557, 026227, 071747, 071717, 055711,
                                             074717, 074757, 071111, 075757, 075717};
  constexpr Index kDot = 4;
  const std::string digits = std::to_string(number);
  const Index top = kGap + row * (kThumbnailSide + kGap) + (kThumbnailSide - 5 * kDot) / 2;
  Index left = kGap + (kThumbnailSide - std::ssize(digits) * 4 * kDot + kDot) / 2;
  for (const char digit : digits) {
    for (Index dot = 0; dot < 15; ++dot) {
      if ((kDigits.at(digit - '0') >> (14 - dot) & 1U) != 0) {
        fill_square(picture, top + dot / 3 * kDot, left + dot % 3 * kDot, kDot, 255);
      }
    }
    left += 4 * kDot;
  }
}

}  // namespace

Picture draw_montage(const Tiles& tiles) {
  const Index count = std::ssize(tiles);
  Picture picture =
      blank(ceil_div(count, kMontageColumns), std::min(count, kMontageColumns), has_colour(tiles));
  for (Index i = 0; i < count; ++i) {
    if (tiles[i] != nullptr) {
      draw_tile(picture, i / kMontageColumns, i % kMontageColumns, *tiles[i]);
    }
  }
  return picture;
}

Picture draw_overview(std::span<const Tiles> clusters) {
  constexpr Index kShown = 12;
  Picture picture =
      blank(std::ssize(clusters), 1 + kShown, std::ranges::any_of(clusters, has_colour));
  for (Index row = 0; row < std::ssize(clusters); ++row) {
    draw_number(picture, row, row + 1);
    for (Index i = 0; i < std::min(std::ssize(clusters[row]), kShown); ++i) {
      draw_tile(picture, row, 1 + i, *clusters[row][i]);
    }
  }
  return picture;
}

}  // namespace vqmorph
