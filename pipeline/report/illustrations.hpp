#pragma once

#include "pipeline/classes.hpp"
#include "pipeline/report/gallery.hpp"
#include "pipeline/report/options.hpp"
#include "report/sections.hpp"

namespace vqmorph {

/// The montages and the report of some classes. The classes are worth having without them, so
/// what they lack is only noted, unless the user named it.
class Illustrations {
 public:
  /// No one looks through more montages than this; later classes get none.
  static constexpr Index kMaxMontages = 500;

  /// Throws now, before the clustering, if the images, the model or a plane was named and is wrong.
  Illustrations(ReportOptions options, Observer observer, const Codes& codes,
                const io::LabelTable& labels);

  /// The files that it will read.
  [[nodiscard]] std::vector<io::Path> inputs() const;

  /// Where the images are, if they are files.
  [[nodiscard]] io::Sources sources() const {
    return options_.images ? options_.images->sources() : io::Sources();
  }

  /// Reads the images, and makes the checks. `classes` is the table of classes.csv.
  void make(const Classes& found, const Clustering& clustering, const io::Table& classes);

  void write(const io::Path& folder, const io::Json& summary);

 private:
  void lack_images(const std::string& why);
  void read_images(const ImageSource& images, const Codes& codes, const io::Ids& thumbnails,
                   const io::Ids& stamps);
  void write_montages(const io::Path& folder) const;

  ReportOptions options_;
  Observer observer_;
  std::string no_images_;  ///< Why there are none, if so.
  Gallery gallery_;
  std::vector<io::Ids> montages_;
  Report report_;
};

}  // namespace vqmorph
