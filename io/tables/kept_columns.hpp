#pragma once

#include "io/tables/table.hpp"

namespace vqmorph::io {

/// A catalogue's column as it goes into the results: whole numbers or reals if that loses nothing,
/// and otherwise text. If we have a column of that name, it gets the prefix catalogue_.
Column kept_column(const std::string& name, Texts cells);

}  // namespace vqmorph::io
