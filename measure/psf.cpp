#include "measure/psf.hpp"

#include "base/parallel.hpp"
#include "kernels/cpu/galaxies.hpp"

namespace vqmorph {
namespace {

/// With a beta of 3, as ground-based surveys have. The light within any radius is right to 0.0005.
Psf moffat(double fwhm, bool guessed, float freedom, float doubt) {
  const auto part = [](float weight, float sigma) {
    return Psf::Part{weight, sigma * sigma, 0, sigma * sigma};
  };
  return in_larger_pixels({{part(0.28344F, 0.34819F), part(0.51985F, 0.56832F),
                            part(0.17947F, 1.01088F), part(0.01724F, 2.21898F)},
                           1,
                           guessed,
                           freedom,
                           doubt},
                          1 / fwhm);
}

}  // namespace

Psf psf_of(const Imaging& imaging) {
  constexpr double kUsualSeeing = 3;
  if (imaging.psf) {
    return cpu::fit_gaussians(*imaging.psf);
  }
  // Even at a known FWHM, a real PSF's wings differ from these. Kolmogorov's act as if it were an
  // eighth narrower.
  return imaging.seeing > 0 ? moffat(imaging.seeing, false, 0.07F, 0.03F)
                            : moffat(kUsualSeeing, true, 0.4F, 0.25F);
}

std::vector<Psf> psfs_of(std::span<const Imaging* const> imagings) {
  const auto shared = [&](Index i) {
    return i > 0 && imagings[i]->psf && imagings[i]->psf == imagings[i - 1]->psf;
  };
  std::vector<Psf> psfs(imagings.size());
  parallel_for(std::ssize(psfs),
               [&](Index i) { psfs[i] = shared(i) ? Psf() : psf_of(*imagings[i]); });
  for (Index i = 1; i < std::ssize(psfs); ++i) {
    psfs[i] = shared(i) ? psfs[i - 1] : psfs[i];
  }
  return psfs;
}

Psf in_larger_pixels(Psf psf, double scale) {
  const auto per_area = static_cast<float>(1 / (scale * scale));
  for (Psf::Part& part : psf.parts) {
    part = {part.weight,
            part.xx * per_area,
            part.xy * per_area,
            part.yy * per_area,
            static_cast<float>(part.x / scale),
            static_cast<float>(part.y / scale)};
  }
  psf.fwhm = static_cast<float>(psf.fwhm / scale);
  return psf;
}

}  // namespace vqmorph
