#pragma once

#include <variant>
#include <vector>

#include "kernels/operations.hpp"

namespace vqmorph {

using ResultArray = std::variant<Tensor, View<Code>, View<std::int32_t>>;

/// The arrays that an operation of a network writes, whole numbers first. Some may be empty. Adam
/// and EndStep have none here: what they write is not of these types, or hardly changes.
std::vector<ResultArray> results_of(const OperationSpec& spec);

}  // namespace vqmorph
