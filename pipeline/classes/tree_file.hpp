#pragma once

#include <string_view>

#include "cluster/partition.hpp"
#include "pipeline/classes/classifier.hpp"

namespace vqmorph {

/// The path itself, or the tree.h5 in it if it is a folder.
io::Path tree_in(const io::Path& path);

/// `members` has each galaxy's id and class, and its confidence if it has one.
void write_tree(const io::Path& path, std::string_view method, const Partition& partition,
                const io::Table& members, const Classifier& classifier);

/// Reads none of the members, so that assigning takes little memory.
Classifier read_classifier(const io::Path& path);
io::Table read_members(const io::Path& path);

}  // namespace vqmorph
