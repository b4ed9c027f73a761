#include "io/images/extraction.hpp"

extern "C" {
#include <sep.h>
}

#include <array>
#include <map>
#include <mutex>
#include <numbers>
#include <numeric>

#include "base/error.hpp"

namespace vqmorph::io {
namespace {

constexpr std::array<float, 9> kFilter{1, 2, 1, 2, 4, 2, 1, 2, 1};

void check_sep(int status, const std::string& file) {
  if (status != 0) {
    std::array<char, 512> reason{};
    sep_get_errmsg(status, reason.data());
    fail("{}: SEP cannot find its sources: {}", file, reason.data());
  }
}

sep_image described(const Image& image, const Image& mask) {
  sep_image plain{};
  plain.data = image.pixels.data();
  plain.mask = mask.pixels.data();
  plain.dtype = plain.mdtype = plain.ndtype = SEP_TFLOAT;
  plain.w = static_cast<int>(image.width);
  plain.h = static_cast<int>(image.height);
  return plain;
}

/// 1 where a pixel is missing, or is in a run of zeros, as the blank parts of a mosaic are.
Image mask_of(const Image& image) {
  Image mask(image.height, image.width);
  const std::vector<float>& pixels = image.pixels;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const bool blank = pixels[i] == 0 && pixels[i > 0 ? i - 1 : i] == 0 &&
                       pixels[std::min(i + 1, pixels.size() - 1)] == 0;
    mask.pixels[i] = blank || !std::isfinite(pixels[i]) ? 1 : 0;
  }
  return mask;
}

/// Takes off the sky, and divides by the noise.
void to_significance(Image& image, const Image& variance, const Image& mask,
                     const std::string& file) {
  constexpr int kMesh = 256;  // A finer one would take a large galaxy for sky.
  const sep_image plain = described(image, mask);
  sep_bkg* made = nullptr;
  check_sep(sep_background(&plain, kMesh, kMesh, 3, 3, 0, &made), file);
  const std::unique_ptr<sep_bkg, decltype(&sep_bkg_free)> sky(made, sep_bkg_free);
  check_sep(sep_bkg_subarray(made, image.pixels.data(), SEP_TFLOAT), file);
  Image noise(image.height, image.width);
  check_sep(sep_bkg_rmsarray(made, noise.pixels.data(), SEP_TFLOAT), file);
  std::vector<float> some;
  for (std::size_t i = 0; i < variance.pixels.size(); i += 101) {
    if (mask.pixels[i] == 0 && variance.pixels[i] > 0) {
      some.push_back(variance.pixels[i]);
    }
  }
  std::ranges::sort(some);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    // The weights know of noisy patches that are finer than the mesh.
    const float own = some.empty() ? 0
                                   : 0.9F * sep_bkg_globalrms(made) *
                                         std::sqrt(variance.pixels[i] / some[some.size() / 2]);
    const float significance = image.pixels[i] / std::fmax(noise.pixels[i], own);
    image.pixels[i] = mask.pixels[i] == 0 && std::isfinite(significance) ? significance : 0;
  }
}

using Pieces = std::unique_ptr<sep_catalog, decltype(&sep_catalog_free)>;

Pieces deblended(const Image& significance, const Image& mask, const std::string& file) {
  constexpr int kStackFull = 2;
  static std::mutex settings;  // They are the whole process's.
  const std::scoped_lock lock(settings);
  const sep_image plain = described(significance, mask);
  sep_set_sub_object_limit(1 << 14);
  for (std::size_t stack = 300'000;; stack *= 3) {
    sep_set_extract_pixstack(stack);
    sep_catalog* found = nullptr;
    const int status = sep_extract(&plain, 1.5F, SEP_THRESH_ABS, 5, kFilter.data(), 3, 3,
                                   SEP_FILTER_CONV, 32, 1e-4, 1, 1, &found);
    if (status != kStackFull || stack > 2 * significance.pixels.size()) {
      check_sep(status, file);
      return {found, sep_catalog_free};
    }
  }
}

double filtered_at(const Image& image, Index y, Index x) {
  double sum = 0;
  for (Index i = 0; i < 9; ++i) {
    const Index row = y - 1 + i / 3;
    const Index column = x - 1 + i % 3;
    sum += image.contains(row, column) ? kFilter.at(i) * image.at(row, column) / 16 : 0;
  }
  return sum;
}

/// Some of SEP's pieces.
struct Blend {
  int nucleus = 0;  ///< The piece with the most light.
  double peak = 0;
  double pixels = 0;
  bool truncated = false;
  std::array<double, 6> moments{};  ///< The light, and its sums of x, y, xx, xy and yy.

  [[nodiscard]] double flux() const { return moments[0]; }

  /// Whether a point is in the ellipse of its shape that has three times its area.
  [[nodiscard]] bool surrounds(double x, double y) const {
    const auto mean = [&](int i) { return moments.at(i) / flux(); };
    const double xx = mean(3) - mean(1) * mean(1);
    const double xy = mean(4) - mean(1) * mean(2);
    const double yy = mean(5) - mean(2) * mean(2);
    const double dx = x - mean(1);
    const double dy = y - mean(2);
    return std::numbers::pi * (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) <
           3 * pixels * std::sqrt(xx * yy - xy * xy);
  }
};

/// For each two pieces that touch, the highest level at which they do. The highest come first.
std::vector<std::pair<double, std::pair<int, int>>> saddles_of(const sep_catalog& pieces,
                                                               const Image& image) {
  std::vector<int> owners(image.pixels.size(), -1);
  for (int piece = 0; piece < pieces.nobj; ++piece) {
    std::for_each_n(pieces.pix[piece], pieces.npix[piece], [&](int at) { owners[at] = piece; });
  }
  std::map<std::pair<int, int>, double> levels;
  for (Index at = 0; at < std::ssize(owners) - image.width - 1; ++at) {
    for (const Index other :
         {at + 1, at + image.width - 1, at + image.width, at + image.width + 1}) {
      if (owners[at] >= 0 && owners[other] >= 0 && owners[other] != owners[at] &&
          std::abs(at % image.width - other % image.width) < 2) {
        double& level = levels[std::minmax(owners[at], owners[other])];
        level =
            std::max(level, std::min(filtered_at(image, at / image.width, at % image.width),
                                     filtered_at(image, other / image.width, other % image.width)));
      }
    }
  }
  std::vector<std::pair<double, std::pair<int, int>>> saddles;
  saddles.reserve(levels.size());
  for (const auto& [pair, level] : levels) {
    saddles.emplace_back(level, pair);
  }
  std::ranges::sort(saddles, std::greater());
  return saddles;
}

/// Two pieces are one source unless both peaks stand well above the saddle between them, which is
/// the rule by which the measurements tell a neighbour.
std::vector<Blend> joined(const sep_catalog& pieces, const Image& image) {
  constexpr double kNeighbourRatio = 2.5;
  std::vector<Blend> blends;
  for (int i = 0; i < pieces.nobj; ++i) {
    const double flux = pieces.flux[i];
    const double x = pieces.x[i];
    const double y = pieces.y[i];
    blends.push_back({i,
                      pieces.cpeak[i],
                      static_cast<double>(pieces.npix[i]),
                      pieces.xmin[i] == 0 || pieces.ymin[i] == 0 ||
                          pieces.xmax[i] == image.width - 1 || pieces.ymax[i] == image.height - 1,
                      {flux, flux * x, flux * y, flux * (pieces.x2[i] + x * x),
                       flux * (pieces.xy[i] + x * y), flux * (pieces.y2[i] + y * y)}});
  }
  const auto root_of = [&](int piece) {
    while (blends[piece].nucleus != piece) {
      piece = blends[piece].nucleus;
    }
    return piece;
  };
  for (const auto& [level, pair] : saddles_of(pieces, image)) {
    const int a = root_of(pair.first);
    const int b = root_of(pair.second);
    Blend& kept = blends[pieces.flux[a] >= pieces.flux[b] ? a : b];
    Blend& lost = blends[a + b - kept.nucleus];
    if (a != b && std::min(kept.peak, lost.peak) < kNeighbourRatio * level + 1) {
      lost.nucleus = kept.nucleus;
      kept.peak = std::max(kept.peak, lost.peak);
      kept.pixels += lost.pixels;
      kept.truncated = kept.truncated || lost.truncated;
      std::ranges::transform(kept.moments, lost.moments, kept.moments.begin(), std::plus());
    }
  }
  std::vector<Blend> roots;
  for (int i = 0; i < pieces.nobj; ++i) {
    if (blends[i].nucleus == i) {
      roots.push_back(blends[i]);
    }
  }
  return roots;
}

/// The peak of a parabola through the filtered image.
PixelPoint peak_near(const Image& image, Index y, Index x) {
  const auto shift = [&](Index down, Index across) {
    const double before = filtered_at(image, y - down, x - across);
    const double after = filtered_at(image, y + down, x + across);
    const double bend = 2 * filtered_at(image, y, x) - before - after;
    return bend > 0 ? std::clamp((after - before) / 2 / bend, -0.49, 0.49) : 0;
  };
  return {static_cast<double>(x) + shift(0, 1), static_cast<double>(y) + shift(1, 0)};
}

}  // namespace

std::vector<Extracted> extract_sources(Image image, const Image& variance,
                                       const std::string& file) {
  constexpr double kLeastSignal = 10;
  constexpr double kLeastHostPixels = 200;
  constexpr double kFaintPeak = 6;
  const Image mask = mask_of(image);
  if (std::ranges::count(mask.pixels, 0.F) == 0) {
    return {};
  }
  to_significance(image, variance, mask, file);
  const Pieces pieces = deblended(image, mask, file);
  const std::vector<Blend> blends = joined(*pieces, image);
  std::vector<Blend> hosts;
  std::ranges::copy_if(blends, std::back_inserter(hosts),
                       [](const Blend& blend) { return blend.pixels > kLeastHostPixels; });
  std::vector<Extracted> sources;
  for (const Blend& blend : blends) {
    const PixelPoint peak =
        peak_near(image, pieces->ycpeak[blend.nucleus], pieces->xcpeak[blend.nucleus]);
    // A knot is a small part of something far more diffuse. An arm's end barely clears the
    // threshold.
    const auto holds_it = [&](const Blend& host) {
      return blend.flux() < host.flux() / 5 &&
             (blend.peak < kFaintPeak || host.flux() / host.peak > 5 * blend.flux() / blend.peak) &&
             host.surrounds(peak.x, peak.y);
    };
    if (blend.flux() > kLeastSignal * std::sqrt(blend.pixels) &&
        std::ranges::none_of(hosts, holds_it)) {
      sources.push_back({peak, std::sqrt(blend.pixels / std::numbers::pi), blend.truncated});
    }
  }
  std::ranges::sort(sources, {},
                    [](const Extracted& own) { return std::pair(own.peak.y, own.peak.x); });
  return sources;
}

}  // namespace vqmorph::io
