#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <string>

namespace vqmorph::test {

/// One stream of the filter: bzip2, xz or zstd.
inline std::string packed(const std::string& bytes, const char* filter) {
  std::string result(bytes.size() + 4096, '\0');
  std::size_t size = 0;
  archive* file = archive_write_new();
  archive_write_add_filter_by_name(file, filter);
  archive_write_set_format_raw(file);
  archive_write_set_bytes_in_last_block(file, 1);
  archive_write_open_memory(file, result.data(), result.size(), &size);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(file, entry);
  archive_write_data(file, bytes.data(), bytes.size());
  archive_entry_free(entry);
  archive_write_free(file);
  return result.substr(0, size);
}

}  // namespace vqmorph::test
