// A table of galaxies as a file of its own, in the format that the file's ending names.
#pragma once

#include "io/files.hpp"
#include "io/results/provenance.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

bool is_csv(const Path& path);
/// Throws an InvalidOption unless it ends in .csv or .fits.
void require_table_ending(const Path& path);
/// What a table's own file has no place for is in this one beside it.
inline Path record_of(const Path& table) { return table.string() + ".json"; }

/// `name` and `provenance` go in a FITS table's header.
void write_table_file(const Path& path, const std::string& name, const Table& table,
                      const Provenance& provenance);

}  // namespace vqmorph::io
