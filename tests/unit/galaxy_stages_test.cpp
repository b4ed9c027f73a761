// The stages of kernels/galaxy against plain versions, on random images.
#include <gtest/gtest.h>

#include <numeric>

#include "base/image.hpp"
#include "base/random.hpp"
#include "kernels/cpu/team.hpp"
#include "kernels/galaxy/deblend.hpp"
#include "kernels/galaxy/segment.hpp"

namespace vqmorph::galaxy {
namespace {

using cpu::Team;

class Stages : public testing::Test {
 protected:
  /// Of few levels, so that many pixels are equal.
  Plane rough(Scratch& scratch, double levels) {
    Image image(8 + random.below(40), 8 + random.below(70));
    std::ranges::generate(image.pixels, [&] {
      return static_cast<float>(std::round(levels * (random.normal() + 0.5)));
    });
    return load_plane(Team(), scratch, image.pixels.data(), static_cast<int>(image.height),
                      static_cast<int>(image.width));
  }

  /// Memory that has been used before holds anything.
  Scratch dirty() {
    std::ranges::fill(memory, NAN);
    return Scratch(memory.data());
  }

  Pixel any_pixel(Plane image) {
    return {static_cast<int>(random.below(image.height)),
            static_cast<int>(random.below(image.width))};
  }

  Random random{5};
  std::vector<float> memory = std::vector<float>(1 << 18);
};

void for_neighbours(Plane image, int pixel, const auto& visit) {
  for (int y = pixel / image.pitch - 1; y <= pixel / image.pitch + 1; ++y) {
    for (int x = pixel % image.pitch - 1; x <= pixel % image.pitch + 1; ++x) {
      if (image.contains(y, x) && y * image.pitch + x != pixel) {
        visit(y * image.pitch + x);
      }
    }
  }
}

/// The watershed, taking every pixel in turn from the highest. Whether each is a neighbour's.
std::vector<bool> plainly_foreign(Plane image, int centre, double noise, double ratio) {
  const auto height = [&](int pixel) { return std::max(image.data[pixel], 0.F); };
  const auto stands_out = [&](int peak, double saddle) {
    return image.data[peak] > ratio * saddle + noise;
  };
  const int size = image.height * image.pitch;
  std::vector<int> order(size);
  std::iota(order.rbegin(), order.rend(), 0);
  std::erase_if(order, [&](int pixel) {
    return pixel % image.pitch >= image.width ||
           (image.data[pixel] <= noise / 2 && pixel != centre);
  });
  std::ranges::stable_sort(order, std::greater(), height);
  std::vector<int> basin(size, -1);
  std::vector<int> parent(size);
  std::iota(parent.begin(), parent.end(), 0);
  std::vector<bool> foreign(size);
  for (const int pixel : order) {
    int uphill = -1;
    int top = -1;
    for_neighbours(image, pixel, [&](int neighbour) {
      int other = basin[neighbour];
      if (other < 0) {
        return;
      }
      uphill = uphill < 0 || height(neighbour) > height(uphill) ? neighbour : uphill;
      while (parent[other] != other) {
        other = parent[other];
      }
      if (top >= 0 && top != other) {
        if (top == centre || (other != centre && image.data[top] > image.data[other])) {
          std::swap(top, other);
        }
        parent[top] = other;
        foreign[top] = other == centre && stands_out(top, image.data[pixel]);
      }
      top = other;
    });
    basin[pixel] = uphill < 0 || pixel == centre ? pixel : basin[uphill];
  }
  std::vector<bool> result(size);
  for (const int pixel : order) {
    int peak = basin[pixel];
    while (!foreign[peak] && parent[peak] != peak) {
      peak = parent[peak];
    }
    result[pixel] = foreign[peak] || (peak != centre && stands_out(peak, noise / 2));
  }
  return result;
}

TEST_F(Stages, TheWatershedOfSaddlesIsThatOfAllPixels) {
  int replaced = 0;
  for (int round = 0; round < 200; ++round) {
    Scratch scratch = dirty();
    const Plane light = rough(scratch, round % 2 == 0 ? 2 : 1000);
    const Plane smooth = round % 4 < 2 ? light : smoothed(Team(), scratch, light);
    const Pixel nucleus = any_pixel(light);
    const double noise = round % 2 == 0 ? 0.3 : 150;
    const Plane found = without_neighbours(Team(), scratch, light, smooth, nucleus, noise, 1.15);
    const std::vector<bool> foreign =
        plainly_foreign(smooth, nucleus.y * light.pitch + nucleus.x, noise, 1.15);
    for (Walk at(light.width, 0, 1); at.row < light.height; at.advance()) {
      const Pixel opposite{2 * nucleus.y - at.row, 2 * nucleus.x - at.column};
      float expected = light(at.row, at.column);
      if (foreign[at.row * light.pitch + at.column]) {
        ++replaced;
        if (!light.contains(opposite.y, opposite.x)) {
          expected = 0;
        } else if (smooth(opposite.y, opposite.x) < smooth(at.row, at.column)) {
          expected = light(opposite.y, opposite.x);
        }
      }
      ASSERT_EQ(found(at.row, at.column), expected) << "round " << round;
    }
  }
  EXPECT_GT(replaced, 10000);
}

TEST_F(Stages, AComponentIsWhatAFloodReaches) {
  for (int round = 0; round < 200; ++round) {
    Scratch scratch = dirty();
    const Plane image = rough(scratch, 100);
    const Pixel start = any_pixel(image);
    const double level = random.uniform(40, 90);  // Near where the component first spans the image.
    std::vector<bool> wet(static_cast<std::size_t>(image.height) * image.pitch);
    for (std::vector queue{start.y * image.pitch + start.x}; !queue.empty();) {
      const int pixel = queue.back();
      queue.pop_back();
      if (!wet[pixel]) {
        wet[pixel] = true;
        for_neighbours(image, pixel, [&](int other) {
          queue.insert(queue.end(), image.data[other] > level ? 1 : 0, other);
        });
      }
    }
    const auto [inside, bounds] = connected_component(Team(), scratch, image, start, level);
    for (Walk at(image.width, 0, 1); at.row < image.height; at.advance()) {
      const bool bounded = at.row >= bounds.top && at.row < bounds.bottom &&
                           at.column >= bounds.left && at.column < bounds.right;
      ASSERT_EQ(bounded && inside(at.row, at.column) == 1, wet[at.row * image.pitch + at.column]);
    }
  }
}

TEST_F(Stages, ListsSortAndSelectAsTheStandardLibraryDoes) {
  for (int round = 0; round < 100; ++round) {
    Scratch scratch = dirty();
    const Plane image = rough(scratch, round % 2 == 0 ? 3 : 1e6);
    const List list = collect(Team(), scratch, image.all(), image.pitch, [=](int y, int x) {
      return kept_if(x % 7 != 0, key_of(image(y, x)));
    });
    std::vector<int> expected(list.pixels, list.pixels + list.size);
    ASSERT_EQ(list.size, image.height * (image.width - (image.width + 6) / 7));
    std::ranges::stable_sort(expected, {}, [=](int pixel) { return key_of(image.data[pixel]); });
    for (const int place : {0, list.size / 3, list.size - 1}) {
      EXPECT_EQ(value_at(Team(), scratch, list, place), image.data[expected[place]]);
    }
    const List found = sorted(Team(), scratch, list);
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), found.pixels));
  }
}

TEST_F(Stages, TheSeriesIsAsinhToTheBitWhereItIsUsed) {
  for (int i = 0; i < 200'000; ++i) {
    const auto value =
        static_cast<float>((i % 2 == 0 ? 1 : -1) * random.log_uniform(1e-6, kSmallAsinhLimit));
    ASSERT_NEAR(small_asinh(value) / std::asinh(double{value}), 1, 3e-7);
    if (std::abs(value) < Team::series_limit()) {
      ASSERT_EQ(small_asinh(value), asinhf(value));
    }
  }
}

}  // namespace
}  // namespace vqmorph::galaxy
