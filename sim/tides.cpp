#include "sim/tides.hpp"

#include <array>
#include <cmath>
#include <complex>

#include "sim/render.hpp"

namespace vqmorph {
namespace {

using Point = std::complex<double>;

/// The outskirts move most: to one side, in a twist, and in a few long waves.
void distort(Image& image, double amount, const Sersic& body, Random& random) {
  const auto draw = [&](double scale) { return scale * Point{random.normal(), random.normal()}; };
  struct Wave {
    Point number, push;
    double phase;
  };
  const std::array<Wave, 2> waves{
      {{draw(1.2), draw(0.6), random.angle()}, {draw(2), draw(0.3), random.angle()}}};
  const Point lean = draw(0.6);
  const double twist = 0.7 * random.normal();
  const Image before = image;
  const double middle = static_cast<double>(image.width - 1) / 2;
  const Point centre{middle + body.x, middle + body.y};
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const Point at =
          (Point(static_cast<double>(x), static_cast<double>(y)) - centre) / body.radius;
      const double r = std::sqrt(std::norm(at));
      Point move = lean + twist * Point(-at.imag(), at.real()) / (0.5 + 0.5 * r);
      for (const Wave& wave : waves) {
        move += wave.push * std::sin(at.real() * wave.number.real() +
                                     at.imag() * wave.number.imag() + wave.phase);
      }
      const Point from = centre + body.radius * (at + amount * 2.5 * r * r / (1.5 + r) * move);
      image.at(y, x) = bilinear(before, from.imag(), from.real());
    }
  }
}

/// A chain of blobs along a curve, which widens as it goes. A shell is one that circles the centre.
void add_stream(Image& image, double flux, const Sersic& body, Random& random) {
  constexpr int kBlobs = 14;
  const bool shell = random.chance(0.2);
  const double start = shell ? random.uniform(1.2, 3) : random.uniform(0.5, 1.3);
  const double hand = random.chance(0.5) ? 1 : -1;
  double heading = random.angle();
  Point at = std::polar(start, heading);
  heading += hand * (shell ? 1.57 : random.uniform(0, 1.3));
  const double step = random.uniform(1.5, 4.5) / kBlobs;
  const double curl = hand * step * (shell ? 1 / start : random.uniform(-0.1, 0.8));
  const double width = random.log_uniform(0.12, 0.5);
  const double widening = random.uniform(0, 1.5);
  const double fading = random.uniform(0, 1.5);
  for (int i = 0; i < kBlobs; ++i) {
    const double gone = static_cast<double>(i) / kBlobs;
    const double across = width * (1 + widening * gone);
    const double along = std::max(across, 1.2 * step);
    add_sersic(image, {flux / kBlobs * std::exp(fading * (0.5 - gone) + 0.25 * random.normal()),
                       along * body.radius, 0.5, across / along, heading,
                       body.x + body.radius * at.real(), body.y + body.radius * at.imag()});
    at += std::polar(step, heading);
    heading += curl;
  }
}

}  // namespace

void apply_tides(Image& image, const Tides& tides, const Sersic& body) {
  Random random(tides.seed);
  if (tides.distortion > 0) {
    distort(image, tides.distortion, body, random);
  }
  const Index streams = tides.debris > 0 ? 1 + random.below(3) : 0;
  for (Index i = 0; i < streams; ++i) {
    add_stream(image, tides.debris / static_cast<double>(streams), body, random);
  }
}

}  // namespace vqmorph
