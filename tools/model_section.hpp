// The report's section on the model: its training, and what it draws from the codes.
#pragma once

#include "io/results/codes_file.hpp"
#include "report/report.hpp"
#include "tools/gallery.hpp"
#include "tools/saved_model.hpp"

namespace vqmorph {

struct FoundModel {
  SavedModel model;
  io::Path folder;
};

/// The model that made the codes: `named` if that is given, or else the one beside them or the one
/// that they record. Throws if the named one is another.
std::optional<FoundModel> find_model(const io::Path& codes_path, const io::CodesFile& codes,
                                     const io::Path& named);

/// `rows` are the galaxies to reconstruct, if the gallery has their stamps.
void add_model(Report& report, const FoundModel& found, const io::CodesFile& codes,
               std::span<const Index> rows, const Gallery& gallery);

}  // namespace vqmorph
