#include "tools/model_section.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/user_table.hpp"
#include "kernels/cpu/backend.hpp"
#include "report/thumbnail.hpp"
#include "vq/decoder.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxCurvePoints = 300;

/// The columns of history.csv, as means over equal spans of steps.
io::Table read_history(const io::Path& path, Index steps) {
  const auto table = io::UserTable::open(
      path, [](const io::Texts& names) { return io::find_column(names, {"step"}) == 0; });
  if (!table) {
    fail("{}: not a history of training", path.string());
  }
  const Index span = ceil_div(std::max<Index>(steps, 1), kMaxCurvePoints);
  const Index points = ceil_div(std::max<Index>(steps, 1), span);
  std::vector<std::size_t> columns(table->names.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<io::Reals> sums(columns.size(), io::Reals(points));
  std::vector<io::Reals> counts = sums;
  Index step = 0;
  table->scan({}, columns, [&](const io::UserTable::Row& row) {
    const Index point = std::min(step++ / span, points - 1);
    for (const std::size_t i : columns) {
      if (const double value = io::parse_cell(row.cells[1 + i]).value_or(NAN); !std::isnan(value)) {
        sums[i][point] += value;
        ++counts[i][point];
      }
    }
  });
  io::Table means;
  for (const std::size_t i : columns) {
    std::ranges::transform(sums[i], counts[i], sums[i].begin(), std::divides());
    means.push_back({table->names[i], sums[i]});
  }
  return means;
}

void add_training(Report& report, const FoundModel& found) {
  const Json summary = Json::parse(io::read_file(found.folder / "summary.json"), nullptr, false);
  if (!summary.is_object() || summary.value("model_checksum", Json()) != found.model.checksum) {
    fail("{} holds another run's history", found.folder.string());
  }
  report.tables["training"] =
      read_history(found.folder / "history.csv", found.model.settings.training.steps);
}

void add_reconstructions(Report& report, const SavedModel& model, const io::CodesFile& codes,
                         std::span<const Index> rows, const Gallery& gallery) {
  constexpr double kResidualRange = 0.3;
  std::vector<Index> found;
  std::ranges::copy_if(rows, std::back_inserter(found),
                       [&](Index row) { return gallery.stamps.contains(codes.ids[row]); });
  if (found.empty()) {
    fail("they need the images");
  }
  const std::vector<float> drawn =
      decode(*make_cpu_backend(), model.settings.network, model.weights, codes.codes.select(found));
  io::Ids ids;
  io::Reals errors;
  for (std::span rest(drawn); const Index row : found) {
    const io::Stamp& stamp = gallery.stamps.at(ids.emplace_back(codes.ids[row]));
    std::vector<float> original(kStampPixels);
    prepare_stamp(stamp.image, stamp.recipe, model.settings.preprocessing, original, stamp.boxed);
    std::vector<float> residual(kStampPixels);
    std::ranges::transform(original, rest, residual.begin(), std::minus());
    errors.push_back(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0) /
                     kStampPixels);
    report.pictures[fmt::format("original {}", stamp.id)] = draw_stamp(original, 0, 1);
    report.pictures[fmt::format("reconstruction {}", stamp.id)] =
        draw_stamp(rest.first(kStampPixels), 0, 1);
    report.pictures[fmt::format("residual {}", stamp.id)] =
        draw_stamp(residual, -kResidualRange, kResidualRange);
    rest = rest.subspan(kStampPixels);
  }
  report.tables["reconstructions"] = {{"id", ids}, {"mse", errors}};
}

}  // namespace

std::optional<FoundModel> find_model(const io::Path& codes_path, const io::CodesFile& codes,
                                     const io::Path& named) {
  const auto load = [&](const io::Path& path) {
    FoundModel found{load_model(path), path.parent_path()};
    if (found.model.checksum != codes.provenance.model_checksum) {
      fail("{}: is not the model that made {}", path.string(), codes_path.string());
    }
    return found;
  };
  if (!named.empty()) {
    return load(std::filesystem::is_directory(named) ? named / "model.h5" : named);
  }
  for (const io::Path& path : {codes_path.parent_path() / "model.h5", codes.sources.model}) {
    try {
      return load(path);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the report says so.
    }
  }
  return std::nullopt;
}

void add_model(Report& report, const FoundModel& found, const io::CodesFile& codes,
               std::span<const Index> rows, const Gallery& gallery) {
  const auto attempt = [&](std::string_view what, const auto& add) {
    try {
      add();
    } catch (const std::runtime_error& error) {
      report.notes.emplace_back("model", fmt::format("There are no {}: {}.", what, error.what()));
    }
  };
  attempt("training curves", [&] { add_training(report, found); });
  attempt("reconstructions",
          [&] { add_reconstructions(report, found.model, codes, rows, gallery); });
  if (found.model.settings.network.contrastive() && report.tables.contains("reconstructions")) {
    report.notes.emplace_back("model",
                              "In the default recipe a code has no orientation, so the decoder can "
                              "draw only a galaxy's profile and flattening. Arms and knots stay in "
                              "the residual, although the code tells of them.");
  }
}

}  // namespace vqmorph
