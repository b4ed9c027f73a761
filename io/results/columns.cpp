#include "io/results/columns.hpp"

#include "base/columns.hpp"

namespace vqmorph::io {

void describe_columns(const FitsFile& file, const Texts& names) {
  Texts yaml{"--BEGIN-ASTROPY-SERIALIZED-COLUMNS--", "datatype:"};
  for (int number = 0; const std::string& name : names) {
    const ColumnDescription found = describe_column(name);
    ++number;
    if (found.text.empty()) {
      continue;
    }
    const auto write = [&](const char* key, const std::string& value) {
      file.call(fits_write_key_str, fmt::format("{}{}", key, number).c_str(), value.c_str(),
                nullptr);
    };
    write("TCOMM", std::string(found.text));
    if (!found.unit.empty()) {
      write("TUNIT", std::string(found.unit));
    }
    if (name == "ra" || name == "dec") {
      write("TUCD", fmt::format("pos.eq.{};meta.main", name));
    }
    yaml.insert(yaml.end(), {"- name: " + name, fmt::format("  description: {}", found.text)});
  }
  if (yaml.size() == 2) {
    return;
  }
  yaml.insert(yaml.end(),
              {"meta:", "  __serialized_columns__: {}", "--END-ASTROPY-SERIALIZED-COLUMNS--"});
  for (const std::string& line : yaml) {
    file.call(fits_write_comment, line.c_str());
  }
}

}  // namespace vqmorph::io
