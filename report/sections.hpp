// The report's tables, from the classes and from what is known of their galaxies.
#pragma once

#include "cluster/class_tree.hpp"
#include "cluster/dominance.hpp"
#include "cluster/stability.hpp"
#include "io/results/codes_file.hpp"
#include "io/tables/labels.hpp"
#include "report/members.hpp"
#include "report/report.hpp"

namespace vqmorph {

/// What a clustering has found. It owns none of it.
struct Clustering {
  const io::CodesFile* codes;
  const io::LabelTable* labels;  ///< Empty if there are none.
  const Partition* classes;
  const Centres* centres;  ///< Null if the classes are too many to have them.
  std::uint64_t seed = 0;
  /// Where the splits send each rotated copy, if there are both.
  std::span<const Placement> rotated_places{};
  std::span<const Traits> traits{};  ///< If the codes have any.
};

/// The columns that were measured from the images, and not given by a network.
io::Table structure_of(const io::CodesFile& codes);

/// The classes that the report shows, from 1 and in order: all, or the largest.
std::vector<Index> shown_classes(const Partition& classes);

/// For each class, the median of each measurement and, as label_NAME, of each column of the labels.
/// A column of categories has its commonest.
io::Table class_medians(const Clustering& clustering);

io::Table tree_table(const std::vector<TreeNode>& tree, const std::vector<Exemplars>& exemplars,
                     const io::Ids& ids);
io::Table members_table(const std::vector<Exemplars>& exemplars, std::span<const Index> shown,
                        const io::Ids& ids);
io::Table codebook_table(const io::CodesFile& codes);

/// The colour-magnitude and mass-size planes, where the labels have columns of the usual names, and
/// the planes that the user asks for, as "X,Y". Throws if those are not columns of numbers.
std::vector<std::array<std::string, 3>> find_planes(const io::Table& numbers,
                                                    const io::Texts& asked);

/// Each adds its tables, or a note of why it cannot. The report's planes must have been set.
void add_structure(Report& report, const Clustering& clustering);
void add_labels(Report& report, const Clustering& clustering);
void add_checks(Report& report, const Clustering& clustering, const Stability& stability);

}  // namespace vqmorph
