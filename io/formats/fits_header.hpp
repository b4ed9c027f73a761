#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vqmorph::io {

class FitsFile;

/// An HDU's cards, read once. Of a key that occurs twice, the last card counts.
class FitsHeader {
 public:
  struct Card {
    std::string key;  ///< In upper case, with no HIERARCH.
    std::string record;

    /// Without quotation marks.
    [[nodiscard]] std::string text() const;
    /// Also if it is quoted, or has a D before its exponent.
    [[nodiscard]] std::optional<double> number() const;
  };

  /// Of the file's current HDU. It inherits from the `primary` header if INHERIT says so, or if
  /// that has no data of its own and INHERIT does not forbid it.
  explicit FitsHeader(const FitsFile& file, std::shared_ptr<const FitsHeader> primary = {});

  /// Null if there is none.
  [[nodiscard]] const Card* own(std::string_view key) const;
  [[nodiscard]] std::string own_text(std::string_view key) const;

  /// These take inherited cards too. A text that is absent is empty.
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;

  [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
  [[nodiscard]] const FitsHeader* parent() const { return parent_.get(); }

 private:
  [[nodiscard]] const Card* find(std::string_view key) const;

  std::vector<Card> cards_;
  std::shared_ptr<const FitsHeader> parent_;
};

}  // namespace vqmorph::io
