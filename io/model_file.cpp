#include "io/model_file.hpp"

#include <zlib.h>

#include <map>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/hdf5_file.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr const char* kFormatName = "vqmorph model";
constexpr std::string_view kGroup = "weights/";

}  // namespace

std::string ModelFile::checksum() const {
  uLong sum = 0;
  const auto add = [&](const auto& values) {
    sum =
        crc32_z(sum, reinterpret_cast<const Bytef*>(values.data()), std::span(values).size_bytes());
  };
  add(settings);
  std::map<std::string, const NamedArray*> by_name;
  for (const NamedArray& array : weights) {
    by_name[array.name] = &array;
  }
  for (const auto& [name, array] : by_name) {
    add(array->values);
  }
  return fmt::format("{:08x}", sum);
}

void write_model(const Path& path, const ModelFile& model) {
  Hdf5File file = Hdf5File::create(path);
  file.set_attribute("format", kFormatName);
  file.set_attribute("format_version", kModelFormat);
  file.set_attribute("settings", model.settings);
  file.set_attribute("checksum", model.checksum());
  for (const NamedArray& array : model.weights) {
    file.write(std::string(kGroup) + array.name, array.shape, array.values);
  }
  file.close();
}

ModelFile read_model(const Path& path) {
  const Hdf5File file = Hdf5File::open(path);
  const auto version = parse_number<int>(file.attribute("format_version").value_or(""));
  if (file.attribute("format") != kFormatName || !version) {
    fail("{}: not a vqmorph model", file.name());
  }
  if (*version > kModelFormat) {
    fail("{}: model format {} is newer than this program's, {}; upgrade vqmorph", file.name(),
         *version, kModelFormat);
  }
  ModelFile model{file.attribute("settings").value_or(""), {}};
  for (const std::string& dataset : file.datasets()) {
    if (dataset.starts_with(kGroup)) {
      const Shape shape = file.shape(dataset);
      double bytes = sizeof(float);
      for (const Index length : shape) {
        bytes *= static_cast<double>(length);
      }
      require_memory(bytes, fmt::format("{}: {}", file.name(), dataset));
      model.weights.push_back({dataset.substr(kGroup.size()), shape,
                               file.read_floats(dataset, Shape(shape.size()), shape)});
    }
  }
  if (file.attribute("checksum") != model.checksum()) {
    fail("{}: the model is damaged: its checksum does not match", file.name());
  }
  return model;
}

}  // namespace vqmorph::io
