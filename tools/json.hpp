#pragma once

#include <nlohmann/json.hpp>

#include "io/files.hpp"

namespace vqmorph {

using Json = nlohmann::ordered_json;

inline void write_json(const io::Path& path, const Json& json) {
  io::write_file(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace vqmorph
