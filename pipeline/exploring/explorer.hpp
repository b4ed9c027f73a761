#pragma once

#include <future>
#include <mutex>

#include "explore/atlas.hpp"
#include "pipeline/encoding/galaxies.hpp"
#include "pipeline/exploring/label_desk.hpp"
#include "pipeline/exploring/labelling.hpp"

namespace vqmorph {

struct ExplorerOptions {
  io::Path codes{};                     ///< By default, those that the folder was made from.
  io::Path labels{};                    ///< By default, labels.csv in the folder.
  std::optional<ImageSource> images{};  ///< These two are as for a report.
  io::Sources image_files{};
  io::Path columns{};  ///< A table of the user's, by which the map can be coloured and filtered.
  Layout layout{};     ///< For a second map, which is made in the background.
};

/// What the explorer's page asks of a folder of classes. It knows nothing of HTTP, takes galaxies
/// by their row and never a path, and may be called from any thread.
class Explorer {
 public:
  struct Answer {
    std::string media_type;
    std::string body;
  };

  Explorer(const io::Path& folder, ExplorerOptions options, const Observer& observer = {});
  Explorer(const Explorer&) = delete;
  Explorer& operator=(const Explorer&) = delete;
  ~Explorer() = default;

  /// The bytes of the longest request that it could need, which lists every galaxy.
  [[nodiscard]] std::size_t longest_request() const { return (1U << 17U) + 10 * codes_.ids.size(); }

  /// Nothing if there is no such question. Throws an Error if the request, which is JSON, is wrong
  /// or cannot be met.
  std::optional<Answer> ask(std::string_view question, std::string_view request);

 private:
  using Json = io::Json;

  [[nodiscard]] std::vector<Index> rows_in(const Json& request, const char* key, Index most) const;

  [[nodiscard]] Json describe_run() const;
  Answer points(const Json& request);
  Json galaxies(const Json& request);
  Json columns();
  Answer column(const Json& request);
  /// Throws if they cannot be found. The caller holds `images_mutex_`.
  const ImageSource& images();
  Json pictures(const Json& request);
  Answer close_up(const Json& request);
  [[nodiscard]] Json find(const Json& request) const;
  [[nodiscard]] Json similar(const Json& request) const;
  [[nodiscard]] Json strangest(const Json& request) const;
  Json learn(const Json& request);
  Answer export_rows(const Json& request);

  ExplorerOptions options_;
  Codes codes_;
  io::Integers clusters_;
  Json classes_;
  Atlas atlas_;
  Labeller labeller_;
  LabelDesk labels_;
  io::Texts table_columns_;  ///< The names in the user's table, which may be slow to open.
  std::mutex images_mutex_;  ///< The readers of images are not made for threads.
  Places components_;
  /// Last, so that their threads end before what they read does.
  std::shared_future<io::Reals> anomaly_;
  std::shared_future<Places> laid_out_;
};

}  // namespace vqmorph
