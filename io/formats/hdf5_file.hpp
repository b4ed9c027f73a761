#pragma once

#include <hdf5.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/files.hpp"
#include "io/results/provenance.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Owns an HDF5 identifier of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  Hdf5Id& operator=(Hdf5Id&&) = delete;
  ~Hdf5Id() {
    if (id_ >= 0) {
      H5Idec_ref(id_);
    }
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

using Shape = std::vector<Index>;

/// A file of datasets and of attributes on its root. It records no times, so the same
/// contents give the same bytes.
class Hdf5File {
 public:
  static bool recognises(const Path& path);
  static Hdf5File open(const Path& path);
  /// From the bytes of a file, which `name` stands for in messages.
  static Hdf5File open_bytes(std::string_view bytes, const Path& name);
  /// Call `close` to learn whether it was written.
  static Hdf5File create(const Path& path);

  /// The paths of all datasets, in groups too.
  [[nodiscard]] std::vector<std::string> datasets() const;
  [[nodiscard]] Shape shape(const std::string& dataset) const;
  /// The shape of the dataset's chunks; all ones if it has none.
  [[nodiscard]] Shape chunk_shape(const std::string& dataset) const;
  /// Reads the box of `count` elements along each axis from `first`.
  template <class T = float>
  [[nodiscard]] std::vector<T> read_floats(const std::string& dataset, const Shape& first,
                                           const Shape& count) const;
  /// The whole of a dataset, in double precision.
  [[nodiscard]] Reals read_reals(const std::string& dataset) const;
  /// Part of a list.
  [[nodiscard]] Reals read_reals(const std::string& dataset, Range rows) const;
  [[nodiscard]] Texts read_texts(const std::string& dataset, const Shape& first,
                                 const Shape& count) const;
  [[nodiscard]] bool holds_text(const std::string& dataset) const;
  [[nodiscard]] std::size_t bytes_each(const std::string& dataset) const;
  /// Throws unless the dataset holds numbers, has been written, and has filters that we have too.
  void require_numbers(const std::string& dataset) const;
  /// Of a dataset that is one row or one column.
  [[nodiscard]] Ids read_ids(const std::string& dataset, Range rows) const;
  /// A text or integer attribute, as text. A list of texts is joined by commas.
  [[nodiscard]] std::optional<std::string> attribute(const std::string& name) const;
  /// Throws unless `set_format` marked the file with this kind, and this version or an earlier.
  void require_format(const std::string& kind, int version) const;

  void write(const std::string& dataset, const Shape& shape, std::span<const float> values);
  void write(const std::string& dataset, const Shape& shape, std::span<const double> values);
  void write(const Column& column);
  void set_attribute(const std::string& name, const std::string& text);
  void set_attribute(const std::string& name, Index number);
  void record(const Provenance& provenance);
  /// Marks the file as one of ours.
  void set_format(const std::string& kind, int version);
  void close();

  [[nodiscard]] std::string name() const { return path_.string(); }

 private:
  Hdf5File(Path path, bool writing, hid_t file);

  /// Throws the library's own reason if `result` says that a call failed.
  hid_t check(hid_t result) const;  // NOLINT(modernize-use-nodiscard): often only a status.
  [[nodiscard]] Hdf5Id own(hid_t result) const { return Hdf5Id(check(result)); }
  [[nodiscard]] Hdf5Id open_dataset(const std::string& dataset) const;
  [[nodiscard]] Hdf5Id select(hid_t data, const Shape& first, const Shape& count) const;
  void write_raw(const std::string& dataset, const Shape& shape, hid_t type, const void* values);
  void write_attribute(const std::string& name, hid_t type, const void* value);

  Path path_;
  bool writing_;
  Hdf5Id file_;
};

}  // namespace vqmorph::io
