#pragma once

#include <functional>
#include <optional>
#include <string>

#include "explore/atlas.hpp"
#include "io/tables/labels.hpp"
#include "pipeline/model.hpp"

namespace vqmorph {

/// What goes with the classes. Images or a model that are not given are looked for where the codes
/// say, and done without if they are not there.
struct ReportOptions {
  bool page = true;         ///< Write report.html, and make its checks.
  io::Path labels{};        ///< A table of known types and other columns.
  std::string labels_id{};  ///< Its column of ids, if that has none of the usual names.
  io::Texts planes{};       ///< Pairs of its columns to plot, as "X,Y".
  std::optional<ImageSource> images{};
  /// Or else whatever of the codes' record has changed: where the images are, or how to read them.
  io::Sources image_files{};
  std::optional<Model> model{};
  /// Rewrites the page's notes, which name options as messages do.
  std::function<std::string(const std::string&)> spell_options = [](const std::string& text) {
    return text;
  };
  io::Path compare{};  ///< Codes of the same galaxies from another run, to cluster too.
  Layout layout{};     ///< Of the page's map. By default that shows the principal components.
};

}  // namespace vqmorph
