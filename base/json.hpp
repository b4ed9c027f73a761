#pragma once

#include <nlohmann/json.hpp>

namespace vqmorph {

using Json = nlohmann::ordered_json;

}  // namespace vqmorph
