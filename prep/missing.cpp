#include "prep/missing.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "base/vectorised.hpp"
#include "prep/filters.hpp"

namespace vqmorph {
namespace {

bool is_valid(float pixel) { return std::isfinite(pixel); }

Box bounds_of(const Image& image, auto test) {
  Box box;
  for (Index y = 0; y < image.height; ++y) {
    Index left = 0;
    Index right = image.width - 1;
    while (left <= right && !test(image.at(y, left))) {
      ++left;
    }
    while (left <= right && !test(image.at(y, right))) {
      --right;
    }
    if (left <= right) {
      box = {std::min(box.top, y), std::min(box.left, left), y, std::max(box.right, right)};
    }
  }
  return box;
}

bool holds_data(float pixel) { return pixel != 0 && is_valid(pixel); }

/// Whether the pixel is in some 2x2 block that holds no data. Outside the image there is none.
bool in_blank_block(const Image& image, Index y, Index x) {
  const auto blank = [&](Index row, Index column) {
    return !image.contains(row, column) || !holds_data(image.at(row, column));
  };
  for (const Index row : {y - 1, y + 1}) {
    for (const Index column : {x - 1, x + 1}) {
      if (blank(row, x) && blank(y, column) && blank(row, column)) {
        return true;
      }
    }
  }
  return false;
}

VQ_VECTORISED Index count_zeros(const Image& image, const Box& box) {
  Index zeros = 0;
  for (Index y = box.top; y <= box.bottom; ++y) {
    const float* row = &image.pixels[y * image.width];
    int in_row = 0;
    for (Index x = box.left; x <= box.right; ++x) {
      in_row += row[x] == 0 ? 1 : 0;
    }
    zeros += in_row;
  }
  return zeros;
}

/// Filling comes in solid blocks, and cuts off the data along the box that holds them. A sky of
/// true zeros is speckled, or else surrounds a galaxy that touches its box at four points.
bool zeros_are_filling(const Image& image, const Box& data, Index zeros) {
  Index stray = 0;
  Index lit = 0;
  Index on_sides = 0;
  for (Index y = data.top; y <= data.bottom; ++y) {
    for (Index x = data.left; x <= data.right; ++x) {
      if (image.at(y, x) == 0) {
        stray += in_blank_block(image, y, x) ? 0 : 1;
        if (200 * stray > zeros - stray) {
          return false;
        }
      } else if (is_valid(image.at(y, x))) {
        ++lit;
        on_sides += y == data.top || y == data.bottom || x == data.left || x == data.right ? 1 : 0;
      }
    }
  }
  const Index half_perimeter = data.bottom - data.top + data.right - data.left;
  return lit >= 64 && on_sides >= half_perimeter;
}

Flags flag_where(const Image& image, Box region, auto inside) {
  if (region.top >= 0 && region.left >= 0 && image.contains(region.bottom, region.right) &&
      !has_missing(image)) {
    return 0;
  }
  const Box valid = valid_box(image);
  Flags flags = 0;
  for (Index y = region.top; y <= region.bottom; ++y) {
    for (Index x = region.left; x <= region.right; ++x) {
      if (!valid.holds(y, x)) {
        flags |= (flags & kOffEdge) == 0 && inside(y, x) ? kOffEdge : 0;
      } else if (!is_valid(image.at(y, x))) {
        flags |= (flags & kMasked) == 0 && inside(y, x) ? kMasked : 0;
      }
    }
  }
  return flags;
}

}  // namespace

VQ_VECTORISED bool has_missing(const Image& image) {
  int missing = 0;
  for (const float pixel : image.pixels) {
    missing |= std::abs(pixel) < INFINITY ? 0 : 1;
  }
  return missing != 0;
}

Box valid_box(const Image& image) {
  const Box box = bounds_of(image, is_valid);
  if (box.bottom < 0) {
    fail<UnusableGalaxy>("no pixel is a finite number");
  }
  return box;
}

void mask_zero_padding(Image& image) {
  if (count_zeros(image, {0, 0, image.height - 1, image.width - 1}) == 0) {
    return;
  }
  const Box data = bounds_of(image, holds_data);
  const Index zeros = count_zeros(image, data);
  const Index area =
      data.bottom < 0 ? 0 : (data.bottom - data.top + 1) * (data.right - data.left + 1);
  const bool all = zeros > 0 && zeros_are_filling(image, data, zeros);
  // A galaxy on a sky of true zeros leaves the corners of its box empty, or its box is tiny.
  if (!all && (20 * zeros >= area || area < 64 || area == std::ssize(image.pixels))) {
    return;
  }
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      if (!data.holds(y, x) || (all && image.at(y, x) == 0)) {
        image.at(y, x) = NAN;
      }
    }
  }
}

void mask_even_margins(Image& image) {
  for (const float value : {image.pixels.front(), image.pixels.back()}) {
    const auto differs = [value](float pixel) { return pixel != value; };
    const Box data = bounds_of(image, differs);
    const Index height = data.bottom - data.top + 1;
    const Index width = data.right - data.left + 1;
    if (data.bottom < 0 || std::min(height, width) < 8 ||
        height * width == std::ssize(image.pixels)) {
      continue;
    }
    // Padding cuts the data off along each side. A galaxy on an even sky only touches them.
    const auto is_cut = [&](Index first, Index step, Index length) {
      Index lit = 0;
      for (Index i = 0; i < length; ++i) {
        lit += differs(image.pixels[first + i * step]) ? 1 : 0;
      }
      return 3 * lit > 2 * length;
    };
    const Index corner = data.top * image.width + data.left;
    if (is_cut(corner, 1, width) && is_cut(corner + (height - 1) * image.width, 1, width) &&
        is_cut(corner, image.width, height) && is_cut(corner + width - 1, image.width, height)) {
      const Index rows = image.height;
      const Index columns = image.width;
      image = crop(crop(std::move(image), data.top, data.left, height, width), -data.top,
                   -data.left, rows, columns);
    }
  }
}

void require_centre(const Image& image) {
  const Box valid = valid_box(image);
  const Index side =
      std::clamp<Index>(std::min(valid.bottom - valid.top, valid.right - valid.left) / 4, 4, 16);
  const Index top = (image.height - side) / 2;
  const Index left = (image.width - side) / 2;
  Index count = 0;
  for (Index y = top; y < top + side; ++y) {
    count += std::count_if(&image.pixels[y * image.width + left],
                           &image.pixels[y * image.width + left + side], is_valid);
  }
  if (10 * count <= side * side) {
    fail<UnusableGalaxy>("its centre is masked, or has no data");
  }
}

Image without_margins(Image image, Index least) {
  const Box valid = valid_box(image);
  const Index rows =
      std::min({valid.top, image.height - 1 - valid.bottom, (image.height - least) / 2});
  const Index columns =
      std::min({valid.left, image.width - 1 - valid.right, (image.width - least) / 2});
  const Index height = image.height - 2 * rows;
  const Index width = image.width - 2 * columns;
  return crop(std::move(image), rows, columns, height, width);
}

void fill_holes(Image& image) {
  constexpr int kDepth = 6;
  const Box valid = valid_box(image);
  struct Hole {
    Index y;
    Index x;
    float value;
  };
  std::vector<Hole> holes;
  for (Index y = valid.top; y <= valid.bottom; ++y) {
    for (Index x = valid.left; x <= valid.right; ++x) {
      if (!is_valid(image.at(y, x))) {
        holes.push_back({y, x, NAN});
      }
    }
  }
  for (int layer = 0; layer < kDepth; ++layer) {
    for (Hole& hole : holes) {
      hole.value = static_cast<float>(pixel_or_neighbours(image, hole.y, hole.x, NAN));
    }
    for (const Hole& hole : holes) {
      image.at(hole.y, hole.x) = hole.value;
    }
    std::erase_if(holes, [](const Hole& hole) { return is_valid(hole.value); });
  }
}

Flags flag_missing(const Image& image, Box region) {
  return flag_where(image, region, [](Index, Index) { return true; });
}

Flags flag_missing(const Image& image, const AdaptiveMoments& moments, double radii) {
  const double major = radii * moments.radius;
  const Box region{std::llround(moments.y - major), std::llround(moments.x - major),
                   std::llround(moments.y + major), std::llround(moments.x + major)};
  const double cosine = std::cos(moments.angle);
  const double sine = std::sin(moments.angle);
  return flag_where(image, region, [&](Index y, Index x) {
    const double dx = static_cast<double>(x) - moments.x;
    const double dy = static_cast<double>(y) - moments.y;
    return std::hypot(cosine * dx + sine * dy, (cosine * dy - sine * dx) / moments.axis_ratio) <
           major;
  });
}

}  // namespace vqmorph
