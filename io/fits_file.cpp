#include "io/fits_file.hpp"

#include <array>
#include <cmath>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr Index kBlock = 2880;

/// CFITSIO drops a path's leading blanks and expands a leading tilde.
std::string literal(const Path& path) { return std::filesystem::absolute(path).string(); }

}  // namespace

void FitsFile::Closer::operator()(fitsfile* file) const {
  int status = 0;
  fits_close_file(file, &status);
}

FitsFile FitsFile::open(const Path& path) {
  FitsFile result(path);
  std::string head = read_head(path, 6);
  result.size_ = static_cast<Index>(std::filesystem::file_size(path));
  // CFITSIO cannot read gzip if the path holds ".Z" anywhere, nor a last block with no padding.
  if (head.starts_with("\x1f\x8b") || (result.size_ % kBlock != 0 && head == "SIMPLE")) {
    result.unzipped_ = std::make_unique<Unzipped>(Unzipped{read_file(path)});
    head = result.unzipped_->bytes.substr(0, head.size());
    result.size_ = std::ssize(result.unzipped_->bytes);
  }
  if (head != "SIMPLE") {
    fail("{}: not a FITS file", path.string());
  }
  fitsfile* file = nullptr;
  int status = 0;
  if (Unzipped* memory = result.unzipped_.get()) {
    memory->bytes.resize(round_up(result.size_, kBlock));
    memory->data = memory->bytes.data();
    memory->size = memory->bytes.size();
    fits_open_memfile(&file, "", READONLY, &memory->data, &memory->size, 0, nullptr, &status);
  } else {
    fits_open_diskfile(&file, literal(path).c_str(), READONLY, &status);
  }
  result.check(status);
  result.file_.reset(file);
  return result;
}

FitsFile FitsFile::create(const Path& path) {
  FitsFile result(path);
  fitsfile* file = nullptr;
  int status = 0;
  fits_create_diskfile(&file, literal(path).c_str(), &status);
  result.check(status);
  result.file_.reset(file);
  result.call(fits_create_img, BYTE_IMG, 0, nullptr);
  return result;
}

std::optional<int> FitsFile::move_to(int hdu) const {
  int type = 0;
  int status = 0;
  fits_movabs_hdu(file_.get(), hdu + 1, &type, &status);
  if (status == END_OF_FILE) {
    return std::nullopt;
  }
  check(status);
  return type;
}

void FitsFile::require_whole() const {
  // From the stored header, which for a compressed image is its table's. In floating point, since
  // an absurd header overflows any integer.
  const Index axes = integer("NAXIS").value_or(0);
  double count = axes > 0 ? 1 : 0;
  for (Index axis = 1; axis <= axes; ++axis) {
    count *= static_cast<double>(integer(fmt::format("NAXIS{}", axis)).value_or(0));
  }
  const double bytes = (count + static_cast<double>(integer("PCOUNT").value_or(0))) *
                       std::abs(static_cast<double>(integer("BITPIX").value_or(8))) / 8;
  LONGLONG start = 0;
  call(fits_get_hduaddrll, nullptr, &start, nullptr);
  if (static_cast<double>(start) + bytes > static_cast<double>(size_)) {
    fail("{}: cut short: its header needs {:.0f} bytes and the file has {}", name(),
         static_cast<double>(start) + bytes, size_);
  }
}

std::optional<std::string> FitsFile::text(const std::string& key) const {
  std::array<char, FLEN_VALUE> value{};
  int status = 0;
  fits_read_key_str(file_.get(), key.c_str(), value.data(), nullptr, &status);
  return status == 0 ? std::optional(std::string(trim(value.data()))) : std::nullopt;
}

std::optional<Index> FitsFile::integer(const std::string& key) const {
  LONGLONG value = 0;
  int status = 0;
  fits_read_key_lnglng(file_.get(), key.c_str(), &value, nullptr, &status);
  return status == 0 ? std::optional<Index>(value) : std::nullopt;
}

void FitsFile::close() {
  int status = 0;
  fits_close_file(file_.release(), &status);
  check(status);
}

void FitsFile::check(int status) const {
  if (status == WRITE_ERROR || status == FILE_NOT_CLOSED || status == FILE_NOT_CREATED) {
    fail("{}: {}", name(), system_reason());
  }
  if (status != 0) {
    std::array<char, FLEN_STATUS> message{};
    fits_get_errstatus(status, message.data());
    fail("{}: damaged or unsupported FITS ({})", name(), message.data());
  }
}

}  // namespace vqmorph::io
