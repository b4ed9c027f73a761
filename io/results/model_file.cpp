#include "io/results/model_file.hpp"

#include <map>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/checksum.hpp"

namespace vqmorph::io {
namespace {

constexpr std::string_view kGroup = "weights/";

ModelFile read_from(const Hdf5File& file, const std::string& kind) {
  file.require_format(kind, kModelFormat);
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
    fail("{}: the {} is damaged: its checksum does not match", file.name(), kind);
  }
  return model;
}

}  // namespace

std::string ModelFile::checksum() const {
  Checksum sum;
  sum.add(settings);
  std::map<std::string, const NamedArray*> by_name;
  for (const NamedArray& array : weights) {
    by_name[array.name] = &array;
  }
  for (const auto& [name, array] : by_name) {
    sum.add(array->values);
  }
  return sum.text();
}

void write_model(const Path& path, const ModelFile& model, const std::string& kind) {
  Hdf5File file = Hdf5File::create(path);
  file.set_format(kind, kModelFormat);
  file.set_attribute("settings", model.settings);
  file.set_attribute("checksum", model.checksum());
  for (const NamedArray& array : model.weights) {
    file.write(std::string(kGroup) + array.name, array.shape, array.values);
  }
  file.close();
}

ModelFile read_model(const Path& path, const std::string& kind) {
  return read_from(Hdf5File::open(path), kind);
}

ModelFile parse_model(std::string_view bytes, const Path& name) {
  return read_from(Hdf5File::open_bytes(bytes, name), "model");
}

}  // namespace vqmorph::io
