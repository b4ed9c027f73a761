// The report's section on the model: its training, and what it draws from the codes.
#pragma once

#include "pipeline/model.hpp"
#include "pipeline/report/gallery.hpp"
#include "report/report.hpp"

namespace vqmorph {

/// The model that made the codes, if it is beside their file or where they say.
std::optional<Model> find_model(const Codes& codes);

/// The same, or the model at `path` if there is one. Throws unless it made the codes.
Model model_for(const Codes& codes, const io::Path& path);

/// `rows` are the galaxies to reconstruct, if the gallery has their stamps.
void add_model(Report& report, const Model& model, const Codes& codes, std::span<const Index> rows,
               const Gallery& gallery);

}  // namespace vqmorph
