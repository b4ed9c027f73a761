#include "io/model_file.hpp"

#include <zlib.h>

#include <map>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/hdf5_file.hpp"

namespace vqmorph::io {
namespace {

constexpr const char* kKind = "model";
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
  file.set_format(kKind, kModelFormat);
  file.set_attribute("settings", model.settings);
  file.set_attribute("checksum", model.checksum());
  for (const NamedArray& array : model.weights) {
    file.write(std::string(kGroup) + array.name, array.shape, array.values);
  }
  file.close();
}

ModelFile read_model(const Path& path) {
  const Hdf5File file = Hdf5File::open(path);
  file.require_format(kKind, kModelFormat);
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
