#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace vqmorph::io {

using Path = std::filesystem::path;

/// "vqmorph" and its version, as recorded in every output.
std::string creator();

/// Throws if a file of this kind ("model", say) has a later format version than this program's.
void require_known_version(const Path& path, std::string_view kind, std::int64_t version, int ours);

/// Throws, with the system's reason, unless `path` is a file that can be read and is not empty.
void require_readable(const Path& path);

/// The file's first `limit` bytes.
std::string read_head(const Path& path, std::size_t limit);
/// The whole file, decompressed if it is gzip. One that holds more than 4 GiB is refused.
std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view bytes);
void append_to_file(const Path& path, std::string_view bytes);
/// Without this a power cut can leave a renamed file empty, and NFS reports a full disk only here.
void flush_to_disk(const Path& file);

/// What errno stands for.
std::string system_reason();

}  // namespace vqmorph::io
