#include "pipeline/classes.hpp"

#include <cmath>

#include "io/results/json.hpp"
#include "pipeline/classes/drift.hpp"
#include "pipeline/classes/tree_file.hpp"
#include "pipeline/encoding/trait_columns.hpp"

namespace vqmorph {

ClusterOptions ClassOptions::resolved() const {
  const std::vector<ClusterMethod>& all = cluster_methods();
  const ClusterMethod& with_threshold = *std::ranges::find_if(
      all, [](const ClusterMethod& candidate) { return candidate.threshold.has_value(); });
  const ClusterMethod& usual = threshold ? with_threshold : all.front();
  const ClusterMethod& chosen = method.empty() ? usual : cluster_method_named(method);
  if (threshold && !chosen.threshold) {
    fail<InvalidOption>("`threshold` belongs to `method` {}", with_threshold.name);
  }
  if (threshold && (std::isnan(*threshold) || *threshold < 0 || *threshold > 1)) {
    fail<InvalidOption>("`threshold` is {}, and must be from 0 to 1", *threshold);
  }
  if (clusters < 0) {
    fail<InvalidOption>("`clusters` is {}, and cannot be under 1", clusters);
  }
  if (chosen.threshold && clusters > 0) {
    fail<InvalidOption>(
        "`method` {} chooses its own number of clusters; `clusters` needs another method",
        chosen.name);
  }
  return {&chosen, clusters, threshold ? threshold : chosen.threshold};
}

Classes Classes::fit(Codes codes, const ClassOptions& options, const Observer& observer) {
  const ScopedThreads threads(options.compute.threads);
  const ClusterOptions how = options.resolved();
  const ClusterMethod& method = *how.method;
  codes.require_whole();
  codes.require_unique_ids();
  if (method.needs_rotated && codes.rotated.rows() == 0) {
    fail(
        "{}: has no codes of rotated copies, which `method` {} needs; encode the images with "
        "`rotated`, or use another method",
        codes.name(), method.name);
  }
  require_feasible(codes.codes.rows(), how);
  DeviceChoice device = open_device(
      method.uses_backend ? options.compute : Compute{Device::kCpu, 0, options.compute.kernel},
      [&](Backend& gpu) { check_against_cpu(gpu, codes.codes); });
  if (method.uses_backend) {
    announce(device, observer);
  }
  observer.note("clustering {} galaxies by the {} method", codes.ids.size(), method.name);
  std::vector<Traits> traits = traits_in(codes.measurements);
  const auto made_with = [&](const char* key) {
    return codes.provenance.options.find(key) != std::string::npos;
  };
  if (traits.empty() && (made_with("\"outputs\"") || made_with("\"taught_by\""))) {
    observer.warn(
        "{} lacks p_late or the other columns of types, so the classes have no names and do "
        "not first split early from late",
        codes.name());
  }
  if (const auto untrusted = std::ranges::count(traits, false, &Traits::trusted); untrusted > 0) {
    observer.note("{} of them have flag {}: their types and classes cannot be trusted", untrusted,
                  kUntrusted);
  }
  Partition partition = partition_galaxies(*device.backend, codes.ids, codes.codes, codes.rotated,
                                           how, observer, traits);
  io::Integers sizes(partition.count);
  for (const Index cluster : partition.cluster) {
    ++sizes[cluster - 1];
  }
  const io::Json record{{"method", method.name},
                        {"clusters", how.clusters > 0 ? io::Json(how.clusters) : io::Json()},
                        {"threshold", how.threshold ? io::Json(*how.threshold) : io::Json()},
                        {"codes", io::as_json(codes.provenance)["options"]}};
  Atlas atlas = Atlas::fit(codes);
  io::Table places = atlas.columns(codes);
  Classes classes;
  classes.classifier_ = {Centres::of(codes.codes, partition.cluster, partition.count),
                         partition.hierarchy,
                         {io::as_ascii(record), options.seed, codes.provenance.model_checksum},
                         std::move(sizes),
                         std::move(atlas)};
  classes.fit_ =
      std::make_shared<const Fit>(Fit{std::move(codes), options, std::move(partition),
                                      std::move(device), std::move(traits), std::move(places)});
  return classes;
}

Classes Classes::load(const io::Path& path) {
  Classes classes;
  classes.classifier_ = read_classifier(tree_in(path));
  classes.loaded_members_ = read_members(tree_in(path));
  classes.loaded_bytes_ = io::read_file(tree_in(path));
  return classes;
}

const Classes::Fit& Classes::fitted() const {
  if (!fit_) {
    fail("these classes were loaded from a file; to report on them, fit them again to their codes");
  }
  return *fit_;
}

io::Table Classes::members() const {
  if (!fit_) {
    return loaded_members_;
  }
  io::Table table{io::id_column(fit_->codes.ids), {"cluster", fit_->partition.cluster}};
  if (!fit_->partition.confidence.empty()) {
    table.push_back({"confidence", fit_->partition.confidence});
  }
  return table;
}

io::Table Classes::galaxies() const {
  io::Table table = members();
  if (fit_) {
    for (const io::Table* more :
         {&fit_->codes.measurements, &fit_->places, &fit_->codes.positions}) {
      table.insert(table.end(), more->begin(), more->end());
    }
  }
  return table;
}

io::Table Classes::assign(const Codes& codes, const Observer& observer) const {
  codes.require_whole();
  classifier_.require_same_model(codes, codes.name(), observer);
  io::Table table = classifier_.assign(codes);
  DriftCheck drift(classifier_);
  drift.add(table);
  drift.warn(observer);
  return table;
}

const Places& Classes::laid_out(const Layout& layout) const {
  const Codes& codes = fitted().codes;
  const std::scoped_lock lock(map_->mutex);
  if (!map_->places) {
    map_->places =
        (classifier_.atlas ? *classifier_.atlas : Atlas::fit(codes)).lay_out(codes, layout);
  }
  return *map_->places;
}

void Classes::save(const io::Destination& to) const {
  io::Outputs::write_one(to, [&](const io::Path& path) { write(path); });
}

void Classes::write(const io::Path& path) const {
  if (fit_) {
    write_tree(path, fit_->options.resolved().method->name, fit_->partition, members(),
               classifier_);
  } else {
    io::write_file(path, loaded_bytes_);
  }
}

}  // namespace vqmorph
