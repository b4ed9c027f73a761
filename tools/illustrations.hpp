#pragma once

#include "report/sections.hpp"
#include "tools/commands.hpp"
#include "tools/model_section.hpp"

namespace vqmorph {

/// The montages and the report of a run of hcluster. The classes are worth having without them, so
/// what they lack is only noted, unless the user named it.
class Illustrations {
 public:
  /// No one looks through more montages than this; later classes get none.
  static constexpr Index kMaxMontages = 500;

  /// Throws now, before the clustering, if the images, the model or a plane was named and is wrong.
  Illustrations(const HclusterOptions& options, const Console& console, const io::CodesFile& codes,
                const io::LabelTable& labels);

  /// Reads the images, and makes the checks on the back end. `classes` is the table of classes.csv.
  void make(Backend& backend, const Clustering& clustering, const ClusterOptions& how,
            const io::Table& classes);

  void write(const io::Path& folder, const Json& summary);

 private:
  void lack_images(const std::string& why);
  void read_images(const io::StampReader& reader, const io::Ids& all, const io::Ids& thumbnails,
                   const io::Ids& stamps);
  void write_montages(const io::Path& folder) const;

  Console console_;
  bool with_report_;
  std::optional<io::StampReader> reader_;
  std::optional<FoundModel> model_;
  Gallery gallery_;
  std::vector<io::Ids> montages_;
  Report report_;
};

}  // namespace vqmorph
