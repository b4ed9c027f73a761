#pragma once

#include <numeric>

#include "io/formats/hdf5_file.hpp"
#include "io/stamp_reader.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/folder.hpp"

namespace vqmorph::test {

/// For tests of the readers of images.
class Reading : public InFolder {
 protected:
  static std::vector<io::Stamp> read(const io::Path& input, const io::ReadOptions& options = {},
                                     const io::Path& catalogue = {}) {
    std::vector<io::Stamp> stamps;
    io::StampReader({{input}, options, catalogue}).read({[&](io::Stamp stamp) {
      stamps.push_back(std::move(stamp));
    }});
    return stamps;
  }

  /// Each galaxy's id and first pixel, or its fault and 0.
  using Heads = std::vector<std::pair<std::string, float>>;
  static Heads heads(const io::Path& input, const io::ReadOptions& options = {}) {
    Heads found;
    for (const io::Stamp& stamp : read(input, options)) {
      found.push_back(stamp.fault.empty() ? std::pair(stamp.id, stamp.image.at(0, 0))
                                          : std::pair(stamp.fault, 0.F));
    }
    return found;
  }

  /// Whether the input stops a run.
  static testing::AssertionResult refused(const io::Path& input, std::string_view reason,
                                          const io::ReadOptions& options = {},
                                          const io::Path& catalogue = {}) {
    return fails_with(reason, [&] { read(input, options, catalogue); });
  }

  /// Whether the input is one galaxy that is left out.
  static testing::AssertionResult skipped(const io::Path& input, std::string_view reason,
                                          const io::ReadOptions& options = {}) {
    const std::vector<io::Stamp> stamps = read(input, options);
    return contains(stamps.size() == 1 ? stamps[0].file + ": " + stamps[0].fault : "", reason);
  }

  static void write_stack(const io::Path& path, const io::Shape& shape, const io::Ids& ids = {},
                          const std::string& name = "images") {
    io::Hdf5File file = io::Hdf5File::create(path);
    file.write(name, shape,
               ramp(std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies())));
    if (!ids.empty()) {
      file.write(io::id_column(ids));
    }
    file.close();
  }
};

}  // namespace vqmorph::test
