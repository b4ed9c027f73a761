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

Image sersic_image(const Structure& s, const Psf& psf, Index height, Index width) {
  using galaxy::Cells;
  Image image(height, width, NAN);
  if (std::isnan(s.sersic_index)) {
    return image;
  }
  const double flattening = (1 / s.sersic_axis_ratio - s.sersic_axis_ratio) / 2;
  const double twice = s.sersic_position_angle * std::numbers::pi / 90;
  const galaxy::Terms terms{s.centre_x,
                            s.centre_y,
                            s.sky,
                            s.log_widening,
                            std::log(s.sersic_flux),
                            std::log(s.sersic_radius * std::sqrt(s.sersic_axis_ratio)),
                            flattening * std::cos(twice),
                            flattening * std::sin(twice),
                            std::log(s.sersic_index)};
  galaxy::Scratch scratch = scratch_of(galaxy::fit_bytes());
  const Cells cells(scratch, 1, {});
  const galaxy::LeastSquares fit{galaxy::kSingleTerms, Cells::kInner,
                                 scratch.take<float>(Index{galaxy::kMaxTerms} * Cells::kInner)};
  std::fill_n(cells.light, Cells::kInner, 0.F);
  std::fill_n(cells.weight, Cells::kInner, 1.F);
  for (Index first = 0; first < height * width; first += Cells::kInner) {
    for (Index i = 0; i < Cells::kInner; ++i) {
      const auto [y, x] = std::div(first + i, width);
      cells.x[i] = static_cast<float>(x);
      cells.y[i] = static_cast<float>(y);
    }
    galaxy::compare_model(Team(), scratch, {&galaxy::sersic_table(), &psf, 1}, cells, terms, &fit);
    std::copy_n(fit.row(fit.terms), std::min<Index>(Cells::kInner, height * width - first),
                &image.pixels[first]);
  }
  return image;
}

}  // namespace vqmorph::cpu
