#include "tools/tree_file.hpp"

#include "base/error.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/checksum.hpp"
#include "io/text.hpp"

namespace vqmorph {
namespace {

constexpr const char* kKind = "tree";
constexpr int kFormat = 1;
constexpr const char* kShares = "centres/shares";
constexpr const char* kQuantiles = "centres/quantiles";
constexpr const char* kDivided = "splits/node";
constexpr const char* kVotes = "splits/votes";

/// Of all that decides where `assign` puts a galaxy.
std::string checksum_of(const Centres& centres, const Hierarchy& hierarchy) {
  io::Checksum sum;
  return sum.add(centres.shares)
      .add(centres.quantiles)
      .add(hierarchy.divided)
      .add(hierarchy.votes)
      .text();
}

void write_hierarchy(io::Hdf5File& file, const Hierarchy& hierarchy) {
  const Index splits = std::ssize(hierarchy.divided);
  file.write({"nodes/size", hierarchy.sizes});
  file.write({"nodes/cluster", hierarchy.numbers()});
  if (splits > 0) {
    file.write({kDivided, hierarchy.divided});
    file.write({"splits/gain", hierarchy.gains});
    if (const Index size = std::ssize(hierarchy.votes); size > 0) {
      file.write(kVotes, {splits, size / splits / hierarchy.alphabet, hierarchy.alphabet},
                 hierarchy.votes);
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
  if (file.shape(kVotes) == shape && file.shape(kDivided) == io::Shape{splits}) {
    hierarchy.divided =
        io::as_integers(file.read_ids(kDivided, {0, splits})).value_or(io::Integers());
    hierarchy.votes = file.read_floats(kVotes, {0, 0, 0}, shape);
  }
  if (hierarchy.divided.empty() || !hierarchy.is_tree()) {
    fail("{}: the tree is damaged: its splits do not lead to its classes", file.name());
  }
  return hierarchy;
}

}  // namespace

void write_tree(const io::Path& path, const std::string& method, const Classes& classes,
                const io::Table& members, const io::Provenance& provenance,
                const std::optional<Centres>& centres) {
  io::Hdf5File file = io::Hdf5File::create(path);
  file.set_format(kKind, kFormat);
  file.set_attribute("method", method);
  file.record(provenance);
  if (centres) {
    file.set_attribute("checksum", checksum_of(*centres, classes.hierarchy));
    file.write(kShares, {centres->positions, centres->alphabet, centres->classes}, centres->shares);
    file.write(kQuantiles, {centres->classes, Centres::kQuantiles}, centres->quantiles);
  }
  for (const io::Column& column : members) {
    file.write(column);
  }
  if (!classes.hierarchy.sizes.empty()) {
    write_hierarchy(file, classes.hierarchy);
  } else if (const std::vector<Branch>& branches = classes.branches; !branches.empty()) {
    file.write(io::column_of<io::Integers>("branches/parent", branches, &Branch::parent));
    file.write(io::column_of<io::Integers>("branches/size", branches, &Branch::size));
    file.write(io::column_of<io::Reals>("branches/d_rot", branches, &Branch::d_rot));
    file.write(io::column_of<io::Integers>("branches/suggested", branches, &Branch::suggested));
    file.write(
        io::column_of<io::Integers>("branches/first_cluster", branches, &Branch::first_cluster));
    file.write(io::column_of<io::Texts>("branches/outcome", branches,
                                        [](const Branch& b) { return name_of(b.outcome); }));
  } else {
    std::vector<double> linkage;
    for (const Merge& merge : classes.tree.merges) {
      linkage.insert(linkage.end(),
                     {static_cast<double>(merge.left), static_cast<double>(merge.right),
                      merge.height, static_cast<double>(merge.size)});
    }
    file.write("linkage", {std::ssize(classes.tree.merges), 4}, linkage);
  }
  file.close();
}

SavedClasses read_classes(const io::Path& path) {
  const io::Hdf5File file = io::Hdf5File::open(path);
  file.require_format(kKind, kFormat);
  if (std::ranges::count(file.datasets(), kShares) == 0) {
    fail("{}: has too many classes to assign to: classes x positions x codes is over {}",
         file.name(), Centres::kMaxShares);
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
  SavedClasses saved{
      {shape[2], shape[0], shape[1], file.read_floats(kShares, {0, 0, 0}, shape),
       file.read_floats(kQuantiles, {0, 0}, {shape[2], Centres::kQuantiles})},
      {file.attribute("options").value_or("{}"),
       io::parse_number<std::uint64_t>(file.attribute("seed").value_or("")).value_or(0),
       file.attribute("model_checksum").value_or("")}};
  if (file.attribute("method") == "divisive") {
    saved.hierarchy = read_hierarchy(file, saved.centres);
  }
  if (file.attribute("checksum") !=
      checksum_of(saved.centres, saved.hierarchy.value_or(Hierarchy()))) {
    fail("{}: the tree is damaged: its checksum does not match", file.name());
  }
  return saved;
}

}  // namespace vqmorph
