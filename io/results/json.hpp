#pragma once

#include "base/json.hpp"

#include "io/files.hpp"
#include "io/results/provenance.hpp"

namespace vqmorph::io {

using vqmorph::Json;

inline void write_json(const Path& path, const Json& json) {
  write_file(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

/// On one line, as a Provenance holds it.
inline std::string as_ascii(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// With the program's version.
Json as_json(const Provenance& provenance);

/// The values that differ, as "steps 10, not 20"; empty if none does.
std::string differences(const Json& stored, const Json& given);

}  // namespace vqmorph::io
