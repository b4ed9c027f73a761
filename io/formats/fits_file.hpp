#pragma once

#include <fitsio.h>

#include <memory>
#include <optional>
#include <string>

#include "base/index.hpp"
#include "io/files.hpp"
#include "io/results/provenance.hpp"

namespace vqmorph::io {

/// An open FITS file. A path is only ever a path: CFITSIO's [filter] and +N syntax is not applied.
class FitsFile {
 public:
  static constexpr Index kBlock = 2880;

  static FitsFile open(const Path& path);
  /// From the file's unpacked bytes, which `owner` keeps. Zeros must follow them to a whole block.
  static FitsFile open(const Path& path, std::string_view bytes, std::shared_ptr<const void> owner);
  /// A new file with an empty primary HDU. Call `close` to learn whether it was written.
  static FitsFile create(const Path& path);

  /// Calls a CFITSIO function with the file first and the status last, and throws if it fails.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    int status = 0;
    function(file_.get(), arguments..., &status);
    check(status);
  }

  /// Moves to an HDU, numbered from 0, and gives its type, or nothing past the last.
  [[nodiscard]] std::optional<int> move_to(int hdu) const;
  /// Throws if the current HDU's header claims more data than the file holds.
  void require_whole() const;

  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  [[nodiscard]] std::optional<Index> integer(const std::string& key) const;

  /// As cards of the current HDU.
  void record(const Provenance& provenance) const;
  [[nodiscard]] Provenance provenance() const;
  /// Throws if the current HDU has checksums, and has changed since they were written.
  void verify() const;

  /// Gives each HDU its checksums.
  void close();

  /// Empty if it is read straight from the disk.
  [[nodiscard]] std::string_view unpacked() const { return unzipped_ ? unzipped_->bytes : ""; }

  [[nodiscard]] std::string name() const { return path_.string(); }

 private:
  struct Closer {
    void operator()(fitsfile* file) const;
  };
  /// CFITSIO keeps pointers to the last two.
  struct Unzipped {
    std::shared_ptr<const void> owner;
    std::string_view bytes;
    void* data = nullptr;
    std::size_t size = 0;
  };

  explicit FitsFile(Path path) : path_(std::move(path)) {}
  void check(int status) const;
  /// Up to a block and a byte of what follows an HDU.
  [[nodiscard]] std::string bytes_after(int hdu) const;
  void write_checksums() const;

  Path path_;
  Index size_ = 0;
  std::unique_ptr<Unzipped> unzipped_;
  std::unique_ptr<fitsfile, Closer> file_;
};

}  // namespace vqmorph::io
