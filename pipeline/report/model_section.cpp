#include "pipeline/report/model_section.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "pipeline/recipes/builtin.hpp"

#include "kernels/cpu/backend.hpp"
#include "report/thumbnail.hpp"
#include "vq/decoder.hpp"

namespace vqmorph {
namespace {

/// The history's columns, as means over equal spans of steps.
io::Table curves_of(const io::Table& history) {
  constexpr Index kMaxPoints = 300;
  const Index steps = history.empty() ? 0 : history.front().size();
  if (steps == 0) {
    fail("the model has no history");
  }
  const Index span = ceil_div(steps, kMaxPoints);
  io::Table curves;
  for (const io::Column& column : history) {
    io::Reals sums(ceil_div(steps, span));
    io::Reals counts = sums;
    std::visit(
        [&]<class Cells>(const Cells& cells) {
          if constexpr (!std::is_same_v<Cells, io::Texts>) {
            for (Index step = 0; step < steps; ++step) {
              const auto value = static_cast<double>(cells[step]);
              sums[step / span] += std::isnan(value) ? 0 : value;
              counts[step / span] += std::isnan(value) ? 0 : 1;
            }
          }
        },
        column.values);
    std::ranges::transform(sums, counts, sums.begin(), std::divides());
    curves.push_back({column.name, std::move(sums)});
  }
  return curves;
}

void add_reconstructions(Report& report, const Model& model, const Codes& codes,
                         std::span<const Index> rows, const Gallery& gallery) {
  constexpr double kResidualRange = 0.3;
  const Recipe& recipe = model.recipe();
  const StampShape shape = recipe.network.stamp;
  std::vector<Index> found;
  std::ranges::copy_if(rows, std::back_inserter(found),
                       [&](Index row) { return gallery.stamps.contains(codes.ids[row]); });
  if (found.empty()) {
    fail("they need the images");
  }
  const std::vector<float> drawn = decode(*make_cpu_backend(), recipe.network, recipe,
                                          model.weights(), codes.codes.select(found));
  io::Ids ids;
  io::Reals errors;
  for (std::span rest(drawn); const Index row : found) {
    io::Stamp stamp = gallery.stamps.at(ids.emplace_back(codes.ids[row]));
    std::vector<float> original(shape.count());
    prepare_stamp(observation_of(stamp, recipe.preprocessing), recipe.preprocessing,
                  {original, shape});
    std::vector<float> residual(shape.count());
    std::ranges::transform(original, rest, residual.begin(), std::minus());
    errors.push_back(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0) /
                     static_cast<double>(shape.count()));
    report.pictures[fmt::format("original {}", stamp.id)] = draw_stamp(original, shape, 0, 1);
    report.pictures[fmt::format("reconstruction {}", stamp.id)] =
        draw_stamp(rest.first(shape.count()), shape, 0, 1);
    report.pictures[fmt::format("residual {}", stamp.id)] =
        draw_stamp(residual, shape, -kResidualRange, kResidualRange);
    rest = rest.subspan(shape.count());
  }
  report.tables["reconstructions"] = {{"id", ids}, {"mse", errors}};
}

}  // namespace

std::optional<Model> find_model(const Codes& codes) {
  std::optional<Model> found;
  for (const io::Path& path :
       {codes.path.parent_path() / "model.h5", codes.sources.model, io::Path(kBuiltin)}) {
    if (failure_of([&] { found = Model::load(path); }).empty() && found &&
        found->checksum() == codes.provenance.model_checksum) {
      return found;
    }
  }
  return std::nullopt;
}

Model model_for(const Codes& codes, const io::Path& path) {
  std::optional<Model> model = path.empty() ? find_model(codes) : Model::load(path);
  if (!model) {
    fail("{}: the model that made these codes was not found; `model` names it{}", codes.name(),
         advice_on_model(codes.provenance.model_checksum));
  }
  if (model->checksum() != codes.provenance.model_checksum) {
    fail("{}: is not the model that made the codes", path.string());
  }
  return std::move(*model);
}

void add_model(Report& report, const Model& model, const Codes& codes, std::span<const Index> rows,
               const Gallery& gallery) {
  const auto attempt = [&](std::string_view what, const auto& add) {
    if (const std::string failure = failure_of(add); !failure.empty()) {
      report.notes.emplace_back("model", fmt::format("There are no {}: {}.", what, failure));
    }
  };
  attempt("training curves", [&] { report.tables["training"] = curves_of(model.history()); });
  attempt("reconstructions", [&] { add_reconstructions(report, model, codes, rows, gallery); });
  if (model.recipe().network.view_side > 0 && report.tables.contains("reconstructions")) {
    report.notes.emplace_back("model",
                              "In this recipe a code has no orientation, so the decoder can "
                              "draw only a galaxy's profile and flattening. Arms and knots stay in "
                              "the residual, although the code tells of them.");
  }
}

}  // namespace vqmorph
