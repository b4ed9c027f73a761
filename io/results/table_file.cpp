#include "io/results/table_file.hpp"

#include <array>

#include "io/formats/csv.hpp"
#include "io/formats/fits_table.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

bool is_csv(const Path& path) { return lower(path.extension()) == ".csv"; }

void require_table_ending(const Path& path) {
  if (!is_one_of(path.extension(), std::array{".csv", ".fits", ".fit"})) {
    fail<InvalidOption>("`output` must end in .csv or .fits");
  }
}

void write_table_file(const Path& path, const std::string& name, const Table& table,
                      const Provenance& provenance) {
  if (is_csv(path)) {
    write_csv(path, table);
    return;
  }
  FitsFile file = FitsFile::create(path);
  write_table(file, name, table);
  file.record(provenance);
  file.close();
}

}  // namespace vqmorph::io
