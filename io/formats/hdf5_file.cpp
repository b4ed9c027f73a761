#include "io/formats/hdf5_file.hpp"

#include <fmt/ranges.h>

#include <functional>
#include <numeric>
#include <tuple>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/formats/hdf5_lzf.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Sizes = std::vector<hsize_t>;

void start_library() {
  // After a failed write the library's own clean-up at exit crashes on the half-closed file.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  register_lzf_filter();
}

/// Carries on where the file system has no locks, as on many clusters.
Hdf5Id unlocked_access() {
  Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, true, true);
  return access;
}

Hdf5Id untimed(hid_t kind) {
  Hdf5Id properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties, false);
  return properties;
}

std::string library_reason() {
  std::string reason;
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_UPWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* found) -> herr_t {
        auto& text = *static_cast<std::string*>(found);
        // A missing filter is reported above the plug-in search that failed to find it.
        if (text.empty() || std::string_view(error->desc).starts_with("required filter")) {
          text = error->desc;
        }
        return 0;
      },
      &reason);
  // A failed system call comes with a dump of its arguments.
  constexpr std::string_view kSystem = "error message = '";
  if (const std::size_t at = reason.find(kSystem); at != std::string::npos) {
    reason.erase(0, at + kSystem.size());
    reason.erase(std::min(reason.find('\''), reason.size()));
  }
  return reason;
}

Sizes sizes_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

Index elements_in(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Hdf5Id make_space(const Shape& shape) {
  return Hdf5Id(H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr));
}

Hdf5Id text_type(std::size_t size, H5T_cset_t encoding = H5T_CSET_UTF8) {
  Hdf5Id type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, size);
  H5Tset_cset(type, encoding);
  return type;
}

/// Reads `count` strings of the stored type through `read(memory type, buffer)`.
Texts read_strings(hid_t stored, Index count, const std::function<void(hid_t, void*)>& read) {
  Texts texts;
  if (H5Tis_variable_str(stored) > 0) {
    std::vector<char*> pointers(count);
    read(text_type(H5T_VARIABLE, H5Tget_cset(stored)), static_cast<void*>(pointers.data()));
    for (char* pointer : pointers) {
      texts.emplace_back(trim(pointer == nullptr ? "" : pointer));
      H5free_memory(pointer);
    }
    return texts;
  }
  // One more byte than is stored, or the terminator would replace an id's last digit.
  const std::size_t size = H5Tget_size(stored) + 1;
  std::string bytes(count * size, '\0');
  read(text_type(size, H5Tget_cset(stored)), bytes.data());
  for (Index i = 0; i < count; ++i) {
    texts.emplace_back(trim(&bytes[i * size]));
  }
  return texts;
}

}  // namespace

Hdf5File::Hdf5File(Path path, bool writing, hid_t file)
    : path_(std::move(path)), writing_(writing), file_(check(file)) {}

bool Hdf5File::recognises(const Path& path) {
  start_library();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Hdf5File Hdf5File::open(const Path& path) {
  read_head(path, 1);
  if (!recognises(path)) {
    bad_file(path, "not an HDF5 file");
  }
  return {path, false, H5Fopen(path.c_str(), H5F_ACC_RDONLY, unlocked_access())};
}

Hdf5File Hdf5File::open_bytes(std::string_view bytes, const Path& name) {
  start_library();
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, bytes.size(), false);
  H5Pset_file_image(access, const_cast<char*>(bytes.data()), bytes.size());
  // The library refuses a name that a real file has, and none can have this.
  return {name, false, H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access)};
}

Hdf5File Hdf5File::create(const Path& path) {
  start_library();
  // From this version on, the file's own structure has checksums, so damage to it is an error and
  // not a crash.
  const Hdf5Id access = unlocked_access();
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110);
  Hdf5File file(path, true,
                H5Fcreate(path.c_str(), H5F_ACC_EXCL, untimed(H5P_FILE_CREATE), access));
  file.set_attribute("creator", creator());
  return file;
}

hid_t Hdf5File::check(hid_t result) const {
  if (result < 0) {
    const std::string reason = library_reason();
    bad_file(path_, "{}",
             writing_ ? reason : fmt::format("damaged or unsupported HDF5 ({})", reason));
  }
  return result;
}

Hdf5Id Hdf5File::open_dataset(const std::string& dataset) const {
  return own(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
}

std::vector<std::string> Hdf5File::datasets() const {
  struct Found {
    Texts names;
    std::string unreadable;
  } found;
  // Asked to sort the links itself, HDF5 1.10 frees stray pointers if one of them is damaged.
  const herr_t status = H5Lvisit(
      file_, H5_INDEX_NAME, H5_ITER_NATIVE,
      [](hid_t group, const char* link, const H5L_info_t* info, void* so_far) -> herr_t {
        auto& [names, unreadable] = *static_cast<Found*>(so_far);
        const Hdf5Id object(H5Oopen(group, link, H5P_DEFAULT));
        if (object < 0 && info->type == H5L_TYPE_HARD) {
          unreadable = fmt::format("{} cannot be opened ({})", link, library_reason());
          return 1;
        }
        if (object >= 0 && H5Iget_type(object) == H5I_DATASET) {
          names.emplace_back(link);
        }
        return 0;
      },
      &found);
  // To pass over it could lose the ids or the masks.
  if (!found.unreadable.empty()) {
    bad_file(path_,
             "{}: it is damaged, or in a newer form than HDF5 {}.{} reads; if it was saved with "
             "libver=\"latest\", save it again without",
             found.unreadable, H5_VERS_MAJOR, H5_VERS_MINOR);
  }
  check(status);
  std::ranges::sort(found.names, {}, [](const std::string& name) { return Path(name); });
  return std::move(found.names);
}

Shape Hdf5File::shape(const std::string& dataset) const {
  const Hdf5Id space = own(H5Dget_space(open_dataset(dataset)));
  Sizes sizes(check(H5Sget_simple_extent_ndims(space)));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  return {sizes.begin(), sizes.end()};
}

Shape Hdf5File::chunk_shape(const std::string& dataset) const {
  const Hdf5Id properties = own(H5Dget_create_plist(open_dataset(dataset)));
  Sizes sizes(shape(dataset).size(), 1);
  if (H5Pget_layout(properties) == H5D_CHUNKED) {
    check(H5Pget_chunk(properties, static_cast<int>(sizes.size()), sizes.data()));
  }
  return {sizes.begin(), sizes.end()};
}

Hdf5Id Hdf5File::select(hid_t data, const Shape& first, const Shape& count) const {
  Hdf5Id box = own(H5Dget_space(data));
  if (H5Sget_simple_extent_ndims(box) != std::ssize(count)) {
    bad_file(path_, "a dataset has the wrong number of axes");
  }
  if (!count.empty()) {
    check(H5Sselect_hyperslab(box, H5S_SELECT_SET, sizes_of(first).data(), nullptr,
                              sizes_of(count).data(), nullptr));
  }
  return box;
}

template <class T>
std::vector<T> Hdf5File::read_floats(const std::string& dataset, const Shape& first,
                                     const Shape& count) const {
  const Hdf5Id data = open_dataset(dataset);
  std::vector<T> values(elements_in(count));
  check(H5Dread(data, std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
                make_space(count), select(data, first, count), H5P_DEFAULT, values.data()));
  return values;
}

template std::vector<float> Hdf5File::read_floats(const std::string&, const Shape&,
                                                  const Shape&) const;
template Reals Hdf5File::read_floats(const std::string&, const Shape&, const Shape&) const;

Reals Hdf5File::read_reals(const std::string& dataset, Range rows) const {
  return read_floats<double>(dataset, {rows.first}, {rows.count()});
}

Reals Hdf5File::read_reals(const std::string& dataset) const {
  Reals values(elements_in(shape(dataset)));
  check(H5Dread(open_dataset(dataset), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                values.data()));
  return values;
}

Texts Hdf5File::read_texts(const std::string& dataset, const Shape& first,
                           const Shape& count) const {
  const Hdf5Id data = open_dataset(dataset);
  return read_strings(own(H5Dget_type(data)), elements_in(count), [&](hid_t type, void* buffer) {
    check(H5Dread(data, type, make_space(count), select(data, first, count), H5P_DEFAULT, buffer));
  });
}

bool Hdf5File::holds_text(const std::string& dataset) const {
  return H5Tget_class(own(H5Dget_type(open_dataset(dataset)))) == H5T_STRING;
}

std::size_t Hdf5File::bytes_each(const std::string& dataset) const {
  return H5Tget_size(own(H5Dget_type(open_dataset(dataset))));
}

void Hdf5File::require_numbers(const std::string& dataset) const {
  const Hdf5Id data = open_dataset(dataset);
  const H5T_class_t kind = H5Tget_class(own(H5Dget_type(data)));
  if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
    bad_file(path_, "the dataset {} does not hold numbers", dataset);
  }
  const Hdf5Id properties = own(H5Dget_create_plist(data));
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      bad_file(path_, "the dataset {} needs the HDF5 filter {}; HDF5_PLUGIN_PATH can supply it",
               dataset, filter);
    }
  }
  if (H5Pget_layout(properties) != H5D_VIRTUAL && H5Dget_storage_size(data) == 0) {
    bad_file(path_, "nothing has been written to the dataset {}", dataset);
  }
}

Ids Hdf5File::read_ids(const std::string& dataset, Range rows) const {
  const Hdf5Id data = open_dataset(dataset);
  const Hdf5Id stored = own(H5Dget_type(data));
  const Index count = rows.count();
  Shape counts = shape(dataset);
  Shape first(counts.size());
  if (!counts.empty()) {
    const auto axis = std::ranges::max_element(counts) - counts.begin();
    first[axis] = rows.first;
    counts[axis] = count;
  }
  const Hdf5Id box = select(data, first, counts);
  require_memory(static_cast<double>(count) * static_cast<double>(H5Tget_size(stored) + 64),
                 name() + ": its ids");
  const auto read = [&](hid_t type, void* buffer) {
    check(H5Dread(data, type, make_space({count}), box, H5P_DEFAULT, buffer));
  };
  const auto read_as = [&]<class T>(T /*kind*/, hid_t type) {
    std::vector<T> numbers(count);
    read(type, numbers.data());
    return numbers;
  };
  switch (H5Tget_class(stored)) {
    case H5T_STRING:
      return read_strings(stored, count, read);
    case H5T_INTEGER:
      return H5Tget_sign(stored) == H5T_SGN_NONE
                 ? ids_from_integers(read_as(std::uint64_t{}, H5T_NATIVE_UINT64))
                 : ids_from_integers(read_as(std::int64_t{}, H5T_NATIVE_INT64));
    case H5T_FLOAT:
      return ids_from_reals(read_as(0.0, H5T_NATIVE_DOUBLE), H5Tget_size(stored) < 8, name());
    default:
      bad_file(path_, "the dataset {} holds neither integers nor text", dataset);
  }
}

std::optional<std::string> Hdf5File::attribute(const std::string& name) const {
  if (check(H5Aexists(file_, name.c_str())) == 0) {
    return std::nullopt;
  }
  const Hdf5Id found = own(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
  const Hdf5Id stored = own(H5Aget_type(found));
  const Index count = H5Sget_simple_extent_npoints(own(H5Aget_space(found)));
  if (count == 1 && H5Tget_class(stored) == H5T_INTEGER) {
    std::int64_t number = 0;
    check(H5Aread(found, H5T_NATIVE_INT64, &number));
    return std::to_string(number);
  }
  if (H5Tget_class(stored) != H5T_STRING || count < 1 || count > 1024) {
    return std::nullopt;
  }
  const auto read = [&](hid_t type, void* buffer) { check(H5Aread(found, type, buffer)); };
  return fmt::format("{}", fmt::join(read_strings(stored, count, read), ","));
}

void Hdf5File::write_raw(const std::string& dataset, const Shape& shape, hid_t type,
                         const void* values) {
  // HDF5 would make the groups on the way itself, but with the time in them.
  Path group;
  for (const Path& part : Path(dataset).parent_path()) {
    if (group /= part; check(H5Lexists(file_, group.c_str(), H5P_DEFAULT)) == 0) {
      std::ignore = own(
          H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, untimed(H5P_GROUP_CREATE), H5P_DEFAULT));
    }
  }
  Hdf5Id data = own(H5Dcreate2(file_, dataset.c_str(), type, make_space(shape), H5P_DEFAULT,
                               untimed(H5P_DATASET_CREATE), H5P_DEFAULT));
  if (shape.front() > 0) {
    check(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }
  check(H5Dclose(data.release()));  // Small datasets reach the disk only now.
}

void Hdf5File::write(const std::string& dataset, const Shape& shape,
                     std::span<const float> values) {
  write_raw(dataset, shape, H5T_NATIVE_FLOAT, values.data());
}

void Hdf5File::write(const std::string& dataset, const Shape& shape,
                     std::span<const double> values) {
  write_raw(dataset, shape, H5T_NATIVE_DOUBLE, values.data());
}

void Hdf5File::write(const Column& column) {
  const Shape shape{column.size()};
  if (const auto* integers = std::get_if<Integers>(&column.values)) {
    write_raw(column.name, shape, H5T_NATIVE_INT64, integers->data());
  } else if (const auto* reals = std::get_if<Reals>(&column.values)) {
    write(column.name, shape, *reals);
  } else {
    write_raw(column.name, shape, text_type(H5T_VARIABLE),
              static_cast<const void*>(c_strings(std::get<Texts>(column.values)).data()));
  }
}

void Hdf5File::set_attribute(const std::string& name, const std::string& text) {
  // Of a fixed length, since the heap of longer strings has no checksum.
  write_attribute(name, text_type(text.size() + 1), text.c_str());
}

void Hdf5File::set_attribute(const std::string& name, Index number) {
  write_attribute(name, H5T_NATIVE_INT64, &number);
}

void Hdf5File::record(const Provenance& provenance) {
  set_attribute("options", provenance.options);
  set_attribute("seed", std::to_string(provenance.seed));
  set_attribute("model_checksum", provenance.model_checksum);
}

void Hdf5File::set_format(const std::string& kind, int version) {
  set_attribute("format", "vqmorph " + kind);
  set_attribute("format_version", version);
}

void Hdf5File::require_format(const std::string& kind, int version) const {
  const auto found = parse_number<int>(attribute("format_version").value_or(""));
  if (attribute("format") != "vqmorph " + kind || !found) {
    fail("{}: not a vqmorph {}", name(), kind);
  }
  require_known_version(path_, kind, *found, version);
}

void Hdf5File::write_attribute(const std::string& name, hid_t type, const void* value) {
  const Hdf5Id space = own(H5Screate(H5S_SCALAR));
  check(H5Awrite(own(H5Acreate2(file_, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
                 value));
}

void Hdf5File::close() { check(H5Fclose(file_.release())); }

}  // namespace vqmorph::io
