#include "kernels/cpu/galaxies.hpp"

#include "base/parallel.hpp"
#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/cpu/team.hpp"
#include "kernels/galaxy/standardise.hpp"
#include "kernels/galaxy/structure.hpp"

namespace vqmorph::cpu {
namespace {

galaxy::Scratch scratch_of(Index bytes) {
  return galaxy::Scratch(thread_scratch(ceil_div(bytes, 4)));
}

auto with_plane(const Image& image, const auto& work) {
  Standardise sizes;
  sizes.longest = std::max(image.height, image.width);
  sizes.widest = std::min(image.height, image.width);
  galaxy::Scratch scratch = scratch_of(galaxy::scratch_bytes(sizes));
  const galaxy::Plane plane =
      galaxy::load_plane(Team(), scratch, image.pixels.data(), static_cast<int>(image.height),
                         static_cast<int>(image.width));
  return work(scratch, plane);
}

}  // namespace

float Team::series_limit() {
  static const float kLimit = [] {
    constexpr int kProbes = 4096;
    for (int i = 1; i < kProbes; ++i) {
      const float probe = galaxy::kSmallAsinhLimit * static_cast<float>(i) / kProbes;
      if (galaxy::small_asinh(probe) != asinhf(probe)) {
        return 0.F;
      }
    }
    return galaxy::kSmallAsinhLimit;
  }();
  return kLimit;
}

Operation plan(const Standardise& op) {
  return [op] {
    parallel_for(op.images.size, [&](Index number) {
      op.findings.data[op.images.data[number].slot] =
          galaxy::standardise(Team(), scratch_of(galaxy::scratch_bytes(op)), op, number);
    });
  };
}

Operation plan(const Measure& op) {
  return [op] {
    parallel_for(op.images.size, [&](Index number) {
      op.structures.data[op.images.data[number].slot] =
          galaxy::measure(Team(), scratch_of(galaxy::scratch_bytes(op)), op, number);
    });
  };
}

Sky border_sky(const Image& image) {
  return with_plane(image, [](galaxy::Scratch scratch, galaxy::Plane plane) {
    return galaxy::border_sky(Team(), scratch, plane);
  });
}

double rim_level(const Image& image) {
  return with_plane(image, [](galaxy::Scratch scratch, galaxy::Plane plane) {
    return galaxy::rim_level(Team(), scratch, plane);
  });
}

Image smoothed(const Image& image) {
  return with_plane(image, [&](galaxy::Scratch scratch, galaxy::Plane plane) {
    const galaxy::Plane smooth = galaxy::smoothed(Team(), scratch, plane);
    Image result(image.height, image.width);
    for (int y = 0; y < smooth.height; ++y) {
      std::copy_n(&smooth(y, 0), smooth.width, &result.at(y, 0));
    }
    return result;
  });
}

}  // namespace vqmorph::cpu
