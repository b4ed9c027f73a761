#include "io/formats/fits_file.hpp"

#include <array>
#include <cmath>
#include <fstream>
#include <tuple>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// CFITSIO drops a path's leading blanks and expands a leading tilde.
std::string literal(const Path& path) { return std::filesystem::absolute(path).string(); }

void require_fits(const Path& path, std::string_view head) {
  if (!head.starts_with("SIMPLE")) {
    bad_file(path, "not a FITS file");
  }
}

}  // namespace

void FitsFile::Closer::operator()(fitsfile* file) const {
  int status = 0;
  fits_close_file(file, &status);
}

FitsFile FitsFile::open(const Path& path) {
  FitsFile result(path);
  const std::string head = read_head(path, 6);
  result.size_ = static_cast<Index>(std::filesystem::file_size(path));
  // CFITSIO cannot read gzip if the path holds ".Z" anywhere, nor a last block with no padding.
  if (is_packed(head) || (result.size_ % kBlock != 0 && head == "SIMPLE")) {
    const auto bytes = std::make_shared<std::string>(read_file(path));
    const Index size = std::ssize(*bytes);
    bytes->resize(round_up(size, kBlock));
    return open(path, std::string_view(*bytes).substr(0, size), bytes);
  }
  require_fits(path, head);
  fitsfile* file = nullptr;
  int status = 0;
  fits_open_diskfile(&file, literal(path).c_str(), READONLY, &status);
  result.check(status);
  result.file_.reset(file);
  return result;
}

FitsFile FitsFile::open(const Path& path, std::string_view bytes,
                        std::shared_ptr<const void> owner) {
  require_fits(path, bytes);
  FitsFile result(path);
  result.size_ = std::ssize(bytes);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is opened only to be read.
  result.unzipped_ = std::make_unique<Unzipped>(
      Unzipped{std::move(owner), bytes, const_cast<char*>(bytes.data()),
               static_cast<std::size_t>(round_up(result.size_, kBlock))});
  fitsfile* file = nullptr;
  int status = 0;
  fits_open_memfile(&file, "", READONLY, &result.unzipped_->data, &result.unzipped_->size, 0,
                    nullptr, &status);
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

std::string FitsFile::bytes_after(int hdu) const {
  LONGLONG end = 0;
  call(fits_movabs_hdu, hdu + 1, nullptr);
  call(fits_get_hduaddrll, nullptr, nullptr, &end);
  std::string bytes(std::clamp<Index>(size_ - end, 0, kBlock + 1), '\0');
  if (unzipped_) {
    unzipped_->bytes.copy(bytes.data(), bytes.size(), std::min<Index>(end, size_));
  } else if (!bytes.empty()) {
    std::ifstream(path_, std::ios::binary).seekg(end).read(bytes.data(), std::ssize(bytes));
  }
  return bytes;
}

std::optional<int> FitsFile::move_to(int hdu) const {
  int type = 0;
  int status = 0;
  fits_movabs_hdu(file_.get(), hdu + 1, &type, &status);
  if (status != 0 && hdu > 0) {
    // The standard allows other bytes after the last HDU. More than a block of them, unless they
    // are blank, is an HDU whose start is damaged.
    const std::string rest = bytes_after(hdu - 1);
    if (!rest.empty() && std::string_view("XTENSION").starts_with(rest.substr(0, 8))) {
      bad_file(path_, "cut short or damaged in the header of HDU {}", hdu);
    }
    if (status == END_OF_FILE || std::ssize(rest) <= kBlock) {
      return std::nullopt;
    }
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
    bad_file(path_, "cut short: its header needs {:.0f} bytes and the file has {}",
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

void FitsFile::record(const Provenance& provenance) const {
  call(fits_write_key_str, "CREATOR", creator().c_str(), nullptr);
  call(fits_write_key_str, "SEED", std::to_string(provenance.seed).c_str(), nullptr);
  call(fits_write_key_str, "MODELSUM", provenance.model_checksum.c_str(), "the model's checksum");
  call(fits_write_key_longwarn);
  // The library can split a doubled quotation mark between two cards.
  call(fits_write_key_longstr, "OPTIONS", replaced(provenance.options, "'", "\\u0027").c_str(),
       nullptr);
}

Provenance FitsFile::provenance() const {
  Provenance found{"{}", parse_number<std::uint64_t>(text("SEED").value_or("")).value_or(0),
                   text("MODELSUM").value_or("")};
  char* options = nullptr;
  if (int status = 0;
      fits_read_key_longstr(file_.get(), "OPTIONS", &options, nullptr, &status) == 0 &&
      options != nullptr) {
    found.options = options;
    fits_free_memory(options, &status);
  }
  return found;
}

void FitsFile::verify() const {
  int data = 0;
  int whole = 0;
  call(fits_verify_chksum, &data, &whole);
  if (data < 0 || whole < 0) {
    bad_file(path_, "is damaged: its checksum does not match");
  }
}

/// The library's own function would put the time in the cards' comments.
void FitsFile::write_checksums() const {
  call(fits_write_key_str, "CHECKSUM", "0000000000000000", nullptr);
  call(fits_write_key_str, "DATASUM", "0", nullptr);
  call(fits_flush_file);  // Which finishes the header and pads the data.
  unsigned long data = 0;
  unsigned long whole = 0;
  call(fits_get_chksum, &data, &whole);
  const std::string sum = std::to_string(data);
  call(fits_modify_key_str, "DATASUM", sum.c_str(), nullptr);
  call(fits_get_chksum, &data, &whole);
  std::array<char, 17> complement{};
  fits_encode_chksum(whole, 1, complement.data());
  call(fits_modify_key_str, "CHECKSUM", complement.data(), nullptr);
}

void FitsFile::close() {
  int hdus = 0;
  call(fits_get_num_hdus, &hdus);
  for (int hdu = hdus - 1; hdu >= 0; --hdu) {
    std::ignore = move_to(hdu);
    write_checksums();
  }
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
    bad_file(path_, "damaged or unsupported FITS ({})", message.data());
  }
}

}  // namespace vqmorph::io
