#include "report/fraction_plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/markup.hpp"

namespace vqmorph {
namespace {

constexpr double kHeight = 170;
constexpr double kLeft = 46;
constexpr double kTop = 32;

/// Places run from 0 to 1 across and up.
class Panel {
 public:
  Panel(double width, const std::string& title, const std::string& axis) : width_(width) {
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      line(0, share, 1, share, "#d8dee4");
      text(-4 / width, share - 0.02, fmt::format("{}", share), "end");
    }
    text(0.5, 1.07, title, "middle", R"( font-weight="bold")");
    text(0.5, -0.19, axis, "middle");
  }

  void tick(double x, const std::string& name) {
    line(x, 0, x, -0.02, "#57606a");
    text(x, -0.095, name, "middle");
  }

  void point(double x, const io::Table& table, std::size_t row) {
    const auto at = [&](const char* name) {
      return (*io::find_cells<io::Reals>(table, name))[row];
    };
    if (std::isfinite(at("fraction"))) {
      line(x, at("low"), x, at("high"), "#0969da");
      circle(x, at("uncorrected"), R"(fill="white" stroke="#57606a")");
      circle(x, at("fraction"), R"(fill="#0969da")");
    }
  }

  std::string marks;

 private:
  void line(double x1, double y1, double x2, double y2, const char* colour) {
    marks += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1 * width_,
                         -y1 * kHeight, x2 * width_, -y2 * kHeight, colour);
  }
  void circle(double x, double y, const char* style) {
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" {}/>)", x * width_, -y * kHeight,
                         style);
  }
  void text(double x, double y, const std::string& words, const char* anchor,
            const char* style = "") {
    marks += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x * width_,
                         -y * kHeight, anchor, style, escaped(words));
  }

  double width_;
};

/// Numbers are on a linear axis, and words are evenly spaced.
void draw_rows(Panel& panel, const io::Table& table, std::size_t first, std::size_t count) {
  const auto* lows = io::find_cells<io::Reals>(table, "bin_low");
  if (lows == nullptr) {
    const auto* names = io::find_cells<io::Texts>(table, "bin");
    names = names != nullptr ? names : io::find_cells<io::Texts>(table, "feature");
    for (std::size_t i = 0; i < count; ++i) {
      const double x = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
      panel.tick(x, (*names)[first + i]);
      panel.point(x, table, first + i);
    }
    return;
  }
  const double least = lows->front();
  const double range = std::max(io::find_cells<io::Reals>(table, "bin_high")->back() - least,
                                1e-6 * std::abs(least) + 1e-300);
  const double decade = std::pow(10, std::floor(std::log10(range / 5)));
  const double rough = range / 5 / decade;
  const double step = decade * (2 + 3 * int{rough > 2} + 5 * int{rough > 5});
  const Index last = std::llround(std::floor((least + 1.001 * range) / step));
  for (Index i = std::llround(std::ceil(least / step)); i <= last; ++i) {
    const double tick = static_cast<double>(i) * step;
    panel.tick((tick - least) / range, fmt::format("{:.6g}", tick));
  }
  for (std::size_t row = first; row < first + count; ++row) {
    panel.point(((*io::find_cells<io::Reals>(table, "bin_median"))[row] - least) / range, table,
                row);
  }
}

}  // namespace

std::string fraction_plot(const io::Table& fractions, const std::string& by) {
  const io::Texts& features = *io::find_cells<io::Texts>(fractions, "feature");
  const std::size_t each =
      by.empty() ? features.size() : std::ranges::count(features, features.front());
  const std::size_t count = features.size() / each;
  const bool wide = io::find_cells<io::Reals>(fractions, "bin_low") == nullptr;
  const double width = wide ? std::max(90.0 * static_cast<double>(each), 230.0) : 230;
  const std::size_t across = std::min<std::size_t>(width > 400 ? 1 : 4, (count + 1) / 2);
  const auto corner = [&](std::size_t column, std::size_t row) {
    return std::pair(static_cast<double>(column) * (width + kLeft + 14),
                     static_cast<double>(row) * (kHeight + kTop + 44));
  };
  const auto [right, bottom] = corner(across, (count + across - 1) / across);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{}" y="{}">Filled: the corrected fraction, with its 95% interval. Open: the share with a probability over 0.5.</text>
)",
      std::max(right, 660.0), bottom + 24, kLeft, bottom + 12);
  for (std::size_t i = 0; i < count; ++i) {
    Panel panel(width, by.empty() ? "Fractions" : features[i * each], by);
    draw_rows(panel, fractions, i * each, each);
    const auto [x, y] = corner(i % across, i / across);
    svg += fmt::format("<g transform=\"translate({} {})\">{}</g>\n", x + kLeft, y + kTop + kHeight,
                       panel.marks);
  }
  return svg + "</svg>\n";
}

}  // namespace vqmorph
