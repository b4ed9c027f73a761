// Words for galaxies and for classes, made from their traits.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/traits.hpp"
#include "cluster/tree.hpp"

namespace vqmorph {

/// Of one galaxy. docs/types.md lists them.
std::string_view type_of(const Traits& traits);

/// Over the trusted ones among these rows. With none, it is over them all and is not trusted.
Traits mean_traits(std::span<const Traits> traits, const Members& rows);

/// A different name for each class, given its mean traits.
std::vector<std::string> name_classes(std::span<const Traits> means);

}  // namespace vqmorph
