#include "pipeline/classes/tree_file.hpp"

#include "base/error.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/checksum.hpp"
#include "io/text.hpp"

namespace vqmorph {
namespace {

constexpr const char* kKind = "tree";
/// Version 2 adds the splits' ceilings and the anchor, which a reader of version 1 would ignore. A
/// tree with neither is still written as version 1.
constexpr int kFormat = 2;
constexpr const char* kShares = "centres/shares";
constexpr const char* kQuantiles = "centres/quantiles";
constexpr const char* kDivided = "splits/node";
constexpr const char* kWeights = "splits/votes";
constexpr const char* kCeilings = "splits/ceiling";
constexpr const char* kSizes = "centres/sizes";
constexpr const char* kAtlasAxes = "atlas/axes";
constexpr const char* kAnchor = "anchor";

bool has(const io::Hdf5File& file, const char* dataset) {
  return std::ranges::count(file.datasets(), dataset) > 0;
}

/// Of all that decides where `assign` puts a galaxy.
std::string checksum_of(const Centres& centres, const Hierarchy& hierarchy) {
  io::Checksum sum;
  sum.add(centres.shares).add(centres.quantiles).add(hierarchy.divided).add(hierarchy.weights);
  if (!hierarchy.ceilings.empty()) {
    sum.add(hierarchy.ceilings).add(std::string(hierarchy.anchored ? kAnchor : ""));
  }
  return sum.text();
}

void write_hierarchy(io::Hdf5File& file, const Hierarchy& hierarchy) {
  const Index splits = std::ssize(hierarchy.divided);
  file.write({"nodes/size", hierarchy.sizes});
  file.write({"nodes/cluster", hierarchy.numbers()});
  if (splits > 0) {
    file.write({kDivided, hierarchy.divided});
    file.write({"splits/gain", hierarchy.gains});
    if (!hierarchy.ceilings.empty()) {
      file.write(kCeilings, {splits}, hierarchy.ceilings);
    }
    if (hierarchy.anchored) {
      file.set_attribute(kAnchor, std::string("p_late"));
    }
    if (const Index size = std::ssize(hierarchy.weights); size > 0) {
      file.write(kWeights, {splits, size / splits / hierarchy.alphabet, hierarchy.alphabet},
                 hierarchy.weights);
    }
  }
}

Hierarchy read_hierarchy(const io::Hdf5File& file, const Centres& centres) {
  Hierarchy hierarchy;
  hierarchy.alphabet = centres.alphabet;
  const Index splits = centres.classes - 1;
  if (splits == 0) {
    return hierarchy;
  }
  const io::Shape shape{splits, centres.positions, centres.alphabet};
  if (file.shape(kWeights) == shape && file.shape(kDivided) == io::Shape{splits}) {
    hierarchy.divided =
        io::as_integers(file.read_ids(kDivided, {0, splits})).value_or(io::Integers());
    hierarchy.weights = file.read_floats(kWeights, {0, 0, 0}, shape);
  }
  if (has(file, kCeilings) && file.shape(kCeilings) == io::Shape{splits}) {
    hierarchy.ceilings = file.read_floats(kCeilings, {0}, {splits});
    hierarchy.anchored = file.attribute(kAnchor).has_value();
  }
  if (hierarchy.divided.empty() || !hierarchy.is_tree()) {
    fail("{}: the tree is damaged: its splits do not lead to its classes", file.name());
  }
  return hierarchy;
}

std::string checksum_of(const Atlas& atlas) {
  return io::Checksum()
      .add(atlas.space.axes)
      .add(atlas.space.scalings)
      .add(atlas.sample.values)
      .add(atlas.map_axes)
      .add(std::vector{atlas.usual_distance})
      .text();
}

/// It has a checksum of its own, which a reader that knows nothing of it need not.
void write_atlas(io::Hdf5File& file, const Atlas& atlas) {
  const auto& [space, sample, map_axes, usual_distance] = atlas;
  file.write(kAtlasAxes, {space.positions, space.alphabet, DescriptorSpace::kCodeAxes}, space.axes);
  file.write("atlas/scalings", {DescriptorSpace::kTraits, DescriptorSpace::kScalingLength},
             space.scalings);
  file.write("atlas/sample", {sample.rows(), sample.length}, sample.values);
  file.write("atlas/map_axes", {2, sample.length}, map_axes);
  file.write("atlas/usual_distance", {1}, std::vector{usual_distance});
  file.set_attribute("atlas_checksum", checksum_of(atlas));
}

Atlas read_atlas(const io::Hdf5File& file, Index positions) {
  using Space = DescriptorSpace;
  constexpr Index kLength = Space::kCodeAxes + Space::kTraits;
  const auto read = [&](const char* dataset, const io::Shape& shape) {
    if (file.shape(dataset) != shape) {
      fail("{}: the tree is damaged: {} is misshapen", file.name(), dataset);
    }
    return file.read_floats(dataset, io::Shape(shape.size()), shape);
  };
  const auto side = [&](const char* dataset, std::size_t axis, Index most) {
    const io::Shape shape = file.shape(dataset);
    return axis < shape.size() ? std::clamp<Index>(shape[axis], 1, most) : 1;
  };
  const Index alphabet = side(kAtlasAxes, 1, Space::kMaxAlphabet);
  Atlas atlas{{positions, alphabet, read(kAtlasAxes, {positions, alphabet, Space::kCodeAxes}),
               read("atlas/scalings", {Space::kTraits, Space::kScalingLength})},
              {kLength, read("atlas/sample", {side("atlas/sample", 0, 1 << 16), kLength})},
              read("atlas/map_axes", {2, kLength}),
              read("atlas/usual_distance", {1}).front()};
  if (file.attribute("atlas_checksum") != checksum_of(atlas)) {
    fail("{}: the tree is damaged: its checksum does not match", file.name());
  }
  return atlas;
}

}  // namespace

io::Path tree_in(const io::Path& path) { return io::file_in(path, "tree.h5"); }

void write_tree(const io::Path& path, std::string_view method, const Partition& partition,
                const io::Table& members, const Classifier& classifier) {
  io::Hdf5File file = io::Hdf5File::create(path);
  file.set_format(kKind,
                  classifier.hierarchy && !classifier.hierarchy->ceilings.empty() ? kFormat : 1);
  file.set_attribute("method", std::string(method));
  file.record(classifier.provenance);
  if (const auto& centres = classifier.centres) {
    file.set_attribute("checksum",
                       checksum_of(*centres, classifier.hierarchy.value_or(Hierarchy())));
    file.write(kShares, {centres->positions, centres->alphabet, centres->classes}, centres->shares);
    file.write(kQuantiles, {centres->classes, Centres::kQuantiles}, centres->quantiles);
    file.write({kSizes, classifier.sizes});
  }
  if (classifier.atlas) {
    write_atlas(file, *classifier.atlas);
  }
  for (const io::Column& column : members) {
    file.write(column);
  }
  if (classifier.hierarchy) {
    write_hierarchy(file, *classifier.hierarchy);
  }
  for (const auto& [name, values, columns] : partition.datasets) {
    if (columns > 0) {
      const auto& reals = std::get<io::Reals>(values);
      file.write(name, {std::ssize(reals) / columns, columns}, reals);
    } else {
      file.write({name, values});
    }
  }
  file.close();
}

Classifier read_classifier(const io::Path& path) {
  const io::Hdf5File file = io::Hdf5File::open(path);
  file.require_format(kKind, kFormat);
  Classifier saved{
      {},
      {},
      {file.attribute("options").value_or("{}"),
       io::parse_number<std::uint64_t>(file.attribute("seed").value_or("")).value_or(0),
       file.attribute("model_checksum").value_or("")}};
  if (!has(file, kShares)) {
    return saved;
  }
  const io::Shape shape = file.shape(kShares);
  double size = 1;
  for (const Index length : shape) {
    size *= static_cast<double>(length);
  }
  if (shape.size() != 3 || size < 1 || size > Centres::kMaxShares ||
      file.shape(kQuantiles) != io::Shape{shape[2], Centres::kQuantiles}) {
    fail("{}: the tree is damaged: its centres are misshapen", file.name());
  }
  const Centres& centres = saved.centres.emplace(
      Centres{shape[2], shape[0], shape[1], file.read_floats(kShares, {0, 0, 0}, shape),
              file.read_floats(kQuantiles, {0, 0}, {shape[2], Centres::kQuantiles})});
  if (has(file, kSizes) && file.shape(kSizes) == io::Shape{centres.classes}) {
    const io::Reals sizes = file.read_reals(kSizes);
    saved.sizes.assign(sizes.begin(), sizes.end());
  }
  if (has(file, kAtlasAxes)) {
    saved.atlas = read_atlas(file, centres.positions);
  }
  if (has(file, "nodes/size")) {
    saved.hierarchy = read_hierarchy(file, centres);
  }
  if (file.attribute("checksum") != checksum_of(centres, saved.hierarchy.value_or(Hierarchy()))) {
    fail("{}: the tree is damaged: its checksum does not match", file.name());
  }
  return saved;
}

io::Table read_members(const io::Path& path) {
  const io::Hdf5File file = io::Hdf5File::open(path);
  const io::Shape shape = file.shape("cluster");
  const bool confident = has(file, "confidence");
  if (shape.size() != 1 || file.shape("id") != shape ||
      (confident && file.shape("confidence") != shape)) {
    fail("{}: the tree is damaged: its galaxies are misshapen", file.name());
  }
  const io::Reals clusters = file.read_reals("cluster");
  io::Table members{io::id_column(file.read_ids("id", {0, shape[0]})),
                    {"cluster", io::Integers(clusters.begin(), clusters.end())}};
  if (confident) {
    members.push_back({"confidence", file.read_reals("confidence")});
  }
  return members;
}

}  // namespace vqmorph
