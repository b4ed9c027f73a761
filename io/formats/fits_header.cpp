#include "io/formats/fits_header.hpp"

#include <array>

#include "io/formats/fits_file.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

std::string FitsHeader::Card::text() const {
  std::array<char, FLEN_CARD> value{};
  int status = 0;
  fits_parse_value(std::string(record).data(), value.data(), nullptr, &status);
  return std::string(trim(trim(value.data(), "'")));
}

std::optional<double> FitsHeader::Card::number() const {
  return parse_number<double>(trim(replaced(lower(text()), "d", "e"), "+"));
}

FitsHeader::FitsHeader(const FitsFile& file, std::shared_ptr<const FitsHeader> primary) {
  int count = 0;
  file.call(fits_get_hdrspace, &count, nullptr);
  for (int number = 1; number <= count; ++number) {
    std::array<char, FLEN_CARD> record{};
    std::array<char, FLEN_CARD> key{};
    file.call(fits_read_record, number, record.data());
    int length = 0;
    if (int status = 0; std::string_view(record.data()).find('=') != std::string_view::npos &&
                        fits_get_keyname(record.data(), key.data(), &length, &status) == 0) {
      cards_.push_back({upper(key.data()), record.data()});
    }
  }
  const std::string inherit = own_text("INHERIT");
  if (primary && (inherit == "T" || (inherit != "F" && primary->number("NAXIS") == 0))) {
    parent_ = std::move(primary);
  }
}

const FitsHeader::Card* FitsHeader::own(std::string_view key) const {
  const Card* last = nullptr;
  for (const Card& card : cards_) {
    last = card.key == key ? &card : last;
  }
  return last;
}

const FitsHeader::Card* FitsHeader::find(std::string_view key) const {
  const Card* card = own(key);
  return card == nullptr && parent_ ? parent_->own(key) : card;
}

std::string FitsHeader::own_text(std::string_view key) const {
  const Card* card = own(key);
  return card != nullptr ? card->text() : "";
}

std::string FitsHeader::text(std::string_view key) const {
  const Card* card = find(key);
  return card != nullptr ? card->text() : "";
}

std::optional<double> FitsHeader::number(std::string_view key) const {
  const Card* card = find(key);
  return card != nullptr ? card->number() : std::nullopt;
}

}  // namespace vqmorph::io
