// A PSF's image as a sum of Gaussians. They are fitted to its Fourier transform, at frequencies
// that are evenly spaced in their logarithm. That weighs each scale as a galaxy's light does, so
// faint wings count.
#include <Eigen/Core>
#include <complex>

#include "kernels/cpu/galaxies.hpp"
#include "kernels/cpu/team.hpp"
#include "kernels/galaxy/sersic_model.hpp"

namespace vqmorph::cpu {
namespace {

constexpr int kRings = 16;
constexpr int kSpokes = 5;
constexpr int kFrequencies = kRings * kSpokes;
constexpr int kTermsOfPart = 6;  // The logarithms of its weight and width, its shape, its centre.

using Spectrum = Eigen::Array<float, kFrequencies, 1>;
using ComplexSpectrum = Eigen::Array<std::complex<float>, kFrequencies, 1>;

ComplexSpectrum turned_by(const Spectrum& phase) {
  ComplexSpectrum turn;
  turn.real() = phase.cos();
  turn.imag() = phase.sin();
  return turn;
}

/// About the star's core, wherever that is in its image. The frequencies are in radians a pixel.
ComplexSpectrum transfer_function(const Image& image, const Spectrum& kx, const Spectrum& ky) {
  // `profile` is the square of the light, summed over the other axis.
  const auto waves = [](const Spectrum& k, const Eigen::ArrayXf& profile) {
    const Index length = profile.size();
    const float core =
        (profile * Eigen::ArrayXf::LinSpaced(length, 0, static_cast<float>(length - 1))).sum() /
        profile.sum();
    const ComplexSpectrum turn = turned_by(k);
    Eigen::ArrayXXcf all(kFrequencies, length);
    all.col(0) = turned_by(-core * k);
    for (Index i = 1; i < length; ++i) {
      all.col(i) = all.col(i - 1) * turn;
    }
    return all;
  };
  const Eigen::Map<const Eigen::MatrixXf> pixels(image.pixels.data(), image.width, image.height);
  const Eigen::ArrayXXcf rows =
      waves(kx, pixels.array().square().rowwise().sum()).matrix() * pixels;
  return (rows * waves(ky, pixels.array().square().colwise().sum().transpose())).rowwise().sum() /
         pixels.sum();
}

/// Where its round average falls to half.
double full_width(const Psf& psf) {
  const auto level = [&](double radius) {
    double sum = 0;
    for (const auto& [weight, xx, xy, yy, x, y] : psf.parts) {
      const double variance = std::sqrt(xx * yy - xy * xy) + (x * x + y * y) / 2;
      sum += weight / variance * std::exp(-radius * radius / 2 / variance);
    }
    return sum;
  };
  double low = 0;
  for (int power = 9; power >= -13; --power) {
    const double step = std::ldexp(1.0, power);
    low += level(low + step) > level(0) / 2 ? step : 0;
  }
  return 2 * low;
}

}  // namespace

Psf fit_gaussians(const PsfImage& star) {
  constexpr float kError = 1e-3F;
  const Eigen::Map<const Eigen::ArrayXf> pixels(star.image.pixels.data(),
                                                std::ssize(star.image.pixels));
  // Of the Gaussian that has the same effective area.
  const double sigma = pixels.sum() / std::sqrt(4 * std::numbers::pi * pixels.square().sum());
  const double highest = std::min(3.5 / sigma, std::numbers::pi);
  Spectrum kx;
  Spectrum ky;
  for (int i = 0; i < kFrequencies; ++i) {
    const int ring = i / kSpokes;
    const double size = highest * std::pow(0.01, ring / (kRings - 1.0));
    const double angle = std::numbers::pi * (i % kSpokes + ring % 2 / 2.0) / kSpokes;
    kx[i] = static_cast<float>(size * std::cos(angle));
    ky[i] = static_cast<float>(size * std::sin(angle));
  }
  const ComplexSpectrum wanted = transfer_function(star.image, kx, ky);

  const auto fit = std::make_unique<galaxy::LeastSquares>();
  // Each real part is followed by its imaginary one, as another sample.
  Eigen::ArrayXXcf rows(kFrequencies, Psf::kParts * kTermsOfPart + 1);
  fit->terms = Psf::kParts * kTermsOfPart;
  fit->samples = 2 * kFrequencies;
  fit->rows = reinterpret_cast<float*>(rows.data());
  for (Index part = 0; part < Psf::kParts; ++part) {
    const double weight = std::log(std::array{0.3, 0.45, 0.2, 0.05}.at(part));
    const double width = std::log(0.55 * sigma) + 0.65 * static_cast<double>(part);
    galaxy::Prior* own = &fit->priors.at(part * kTermsOfPart);
    own[0] = {weight, -9, 0.1, weight, 3};
    own[1] = {width, -3, width + 3, width, 1};
    own[2] = own[3] = {0, -2, 2, 0, 0.3};
    own[4] = own[5] = {0, -20, 20, 0, 0.3 * std::exp(width) / sigma};  // In sigmas.
  }
  const auto shape_of = [](const galaxy::Terms& terms, int own) {
    return galaxy::Shape(terms.at(own + 1), terms.at(own + 2), terms.at(own + 3));
  };
  galaxy::minimise(Team(), fit.get(), 0.01, [&](const galaxy::Terms& terms) {
    rows.col(fit->terms) = -wanted / kError;
    for (int own = 0; own < fit->terms; own += kTermsOfPart) {
      const galaxy::Shape shape = shape_of(terms, own);
      // The last twelfth is the blur of its own pixels.
      const Spectrum exponent = (shape.xx + 1.F / 12) * kx.square() + 2 * shape.xy * kx * ky +
                                (shape.yy + 1.F / 12) * ky.square();
      const Spectrum by_x = static_cast<float>(sigma) * kx;
      const Spectrum by_y = static_cast<float>(sigma) * ky;
      rows.col(own) = (static_cast<float>(terms.at(own)) - exponent.min(40) / 2).exp() / kError *
                      turned_by(static_cast<float>(terms.at(own + 4)) * by_x +
                                static_cast<float>(terms.at(own + 5)) * by_y);
      rows.col(fit->terms) += rows.col(own);
      for (int i = 0; i < kFrequencies; ++i) {
        const auto slopes = shape.chain(kx[i] * kx[i], kx[i] * ky[i], ky[i] * ky[i]);
        const std::complex<float> quarter(-rows(i, own).imag(), rows(i, own).real());
        rows(i, own + 4) = quarter * by_x[i];
        rows(i, own + 5) = quarter * by_y[i];
        for (int term = 1; term <= 3; ++term) {
          rows(i, own + term) = -rows(i, own) * slopes.at(term - 1);
        }
      }
    }
  });

  Psf psf{.doubt = static_cast<float>(star.doubt)};
  const auto area = static_cast<float>(star.sampling * star.sampling);
  float total = 0;
  for (int own = 0; Psf::Part& part : psf.parts) {
    const galaxy::Shape shape = shape_of(fit->best, own);
    part = {static_cast<float>(std::exp(fit->best.at(own))),
            area * shape.xx,
            area * shape.xy,
            area * shape.yy,
            static_cast<float>(fit->best.at(own + 4) * sigma * star.sampling),
            static_cast<float>(fit->best.at(own + 5) * sigma * star.sampling)};
    total += part.weight;
    own += kTermsOfPart;
  }
  for (Psf::Part& part : psf.parts) {
    part.weight /= total;
  }
  psf.fwhm = static_cast<float>(full_width(psf));
  return psf;
}

}  // namespace vqmorph::cpu
