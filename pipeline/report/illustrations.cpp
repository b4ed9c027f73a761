#include "pipeline/report/illustrations.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "io/formats/png.hpp"
#include "pipeline/report/model_section.hpp"
#include "report/categories.hpp"
#include "report/map.hpp"
#include "report/montage.hpp"
#include "report/types.hpp"

namespace vqmorph {
namespace {

io::Ids ids_of(std::span<const Index> rows, const io::Ids& ids) {
  io::Ids chosen;
  std::ranges::transform(rows, std::back_inserter(chosen), [&](Index row) { return ids[row]; });
  return chosen;
}

/// A member of each of a few classes, spread across the tree.
Members rows_to_reconstruct(const std::vector<Exemplars>& exemplars) {
  constexpr Index kCount = 10;
  const Index classes = std::ssize(exemplars);
  Members rows;
  for (Index i = 0; i < kCount; ++i) {
    const Members& random =
        exemplars[classes >= kCount ? i * classes / kCount : i % classes].random;
    if (i / classes < std::ssize(random)) {
      rows.push_back(random[i / classes]);
    }
  }
  return rows;
}

}  // namespace

Illustrations::Illustrations(ReportOptions options, Observer observer, const Codes& codes,
                             const io::LabelTable& labels)
    : options_(std::move(options)), observer_(std::move(observer)) {
  if (const auto& model = options_.model;
      model && model->checksum() != codes.provenance.model_checksum) {
    fail("{}: is not the model that made the codes",
         model->path().empty() ? "`model`" : model->path().string());
  }
  if (options_.page) {
    report_.planes = find_planes(labels.numbers, options_.planes);
    if (!options_.model) {
      options_.model = find_model(codes);
    }
  }
  const auto open = [&] { options_.images = images_of(codes, options_.image_files); };
  if (options_.images) {
    options_.images = as_encoded(*options_.images, codes);
  } else if (!options_.image_files.inputs.empty()) {
    open();
  } else {
    no_images_ = failure_of(open);
  }
}

std::vector<io::Path> Illustrations::inputs() const {
  std::vector<io::Path> files =
      options_.images ? options_.images->all_files() : std::vector<io::Path>();
  files.insert(files.end(), {options_.labels, io::codes_in(options_.compare)});
  return files;
}

void Illustrations::lack_images(const std::string& why) {
  observer_.warn("no montages or thumbnails: {}; `images` gives them", why);
  report_.notes.emplace_back(
      "top", fmt::format("There are no pictures of galaxies: {}. `images` gives them.", why));
}

void Illustrations::read_images(const ImageSource& images, const Codes& codes,
                                const io::Ids& thumbnails, const io::Ids& stamps) {
  io::Ids wanted = thumbnails;
  wanted.insert(wanted.end(), stamps.begin(), stamps.end());
  const io::CodesFile galaxies = codes.with_ids(wanted);
  const std::string failure = failure_of([&] {
    gallery_ = read_gallery(images, galaxies, codes.ids, stamps, observer_);
    if (const auto& inputs = images.sources().inputs; gallery_.thumbnails.empty()) {
      fail("{} holds none of the galaxies needed",
           inputs.empty() ? "the array" : inputs.front().string());
    }
  });
  if (!failure.empty()) {
    lack_images(failure);
    return;
  }
  if (const std::size_t missing = galaxies.ids.size() - gallery_.thumbnails.size(); missing > 0) {
    const std::string text = fmt::format(
        "{} of the {} galaxies to be shown have no image{}", missing, galaxies.ids.size(),
        gallery_.others > 0 ? fmt::format(": {} are not those that were encoded", gallery_.others)
                            : "");
    observer_.warn("{}", text);
    report_.notes.emplace_back("top", text + ".");
  }
}

void Illustrations::make(const Classes& found, const Clustering& clustering,
                         const io::Table& classes) {
  const Classes::Fit& fit = found.fitted();
  const Codes& codes = fit.codes;
  const std::vector<Exemplars> exemplars =
      choose_exemplars(codes.ids, codes.codes, *clustering.classes, clustering.centres,
                       kMontageTiles, clustering.seed, fit.traits);
  io::Ids in_report;
  std::vector<Index> shown = shown_classes(*clustering.classes);
  if (options_.page) {
    report_.tables["tree"] =
        tree_table(top_of(fit.partition.tree, Report::kMaxTips), exemplars, codes.ids);
    report_.tables["members"] = members_table(exemplars, shown, codes.ids);
    const auto column = [&](std::size_t i) -> const io::Reals& {
      return std::get<io::Reals>(fit.places[i].values);
    };
    const auto& atlas = found.classifier().atlas;
    report_.tables["map"] = options_.layout && atlas
                                ? map_table(clustering, found.laid_out(options_.layout), "tsne")
                                : map_table(clustering, {column(1), column(2)}, "map");
    report_.tables["strangest"] = strangest_table(clustering, column(0));
    for (const char* table : {"tree", "members", "map", "strangest"}) {
      std::ranges::copy_if(std::get<io::Texts>(report_.tables[table].back().values),
                           std::back_inserter(in_report),
                           [](const std::string& id) { return !id.empty(); });
    }
  }
  io::Ids thumbnails = in_report;
  for (const Exemplars& chosen :
       std::span(exemplars).first(std::min(std::ssize(exemplars), kMaxMontages))) {
    std::ranges::copy(montages_.emplace_back(ids_of(chosen.random, codes.ids)),
                      std::back_inserter(thumbnails));
  }
  const Members reconstructed =
      options_.model && options_.page ? rows_to_reconstruct(exemplars) : Members();
  if (options_.images) {
    read_images(*options_.images, codes, thumbnails, ids_of(reconstructed, codes.ids));
  } else {
    lack_images(no_images_);
  }
  if (!options_.page) {
    return;
  }

  for (const std::string& id : in_report) {
    if (const auto drawn = gallery_.thumbnails.find(id); drawn != gallery_.thumbnails.end()) {
      report_.pictures[fmt::format("thumbnail {}", id)] = drawn->second;
    }
  }
  std::ranges::for_each(shown, [](Index& cluster) { --cluster; });
  report_.classes = io::select_rows(classes, shown);
  report_.tables["codebook"] = codebook_table(codes);
  add_types(report_, clustering);
  add_structure(report_, clustering);
  add_labels(report_, clustering);
  add_categories(report_, clustering);
  add_checks(report_, clustering,
             test_stability(*fit.device.backend, codes.ids, codes.codes, codes.rotated,
                            *clustering.classes, fit.options.resolved(),
                            hash_combine(clustering.seed, "stability"), observer_, fit.traits));
  if (options_.model) {
    add_model(report_, *options_.model, codes, reconstructed, gallery_);
  } else {
    report_.notes.emplace_back(
        "model",
        "The model that made the codes was not found, so there are no training "
        "curves or reconstructions. `model` names it.");
  }
}

void Illustrations::write_montages(const io::Path& folder) const {
  std::filesystem::create_directory(folder / "montages");
  std::vector<Tiles> tiles(montages_.size());
  parallel_for(std::ssize(tiles), [&](Index c) {
    for (const std::string& id : montages_[c]) {
      if (const auto found = gallery_.thumbnails.find(id); found != gallery_.thumbnails.end()) {
        tiles[c].push_back(&found->second);
      }
    }
    if (!tiles[c].empty()) {
      io::write_png(folder / "montages" / fmt::format("cluster_{:03}.png", c + 1),
                    draw_montage(tiles[c]));
    }
  });
  io::write_png(folder / "overview.png", draw_overview(tiles));
}

void Illustrations::write(const io::Path& folder, const io::Json& summary) {
  if (!gallery_.thumbnails.empty()) {
    write_montages(folder);
  }
  if (options_.page) {
    io::Json shown = summary;
    shown["seed"] = summary.at("seed").dump();  // A page's numbers are doubles.
    report_.summary = io::as_ascii(shown);
    for (auto& [section, text] : report_.notes) {
      text = options_.spell_options(text);
    }
    write_report(folder, report_);
  }
}

}  // namespace vqmorph
