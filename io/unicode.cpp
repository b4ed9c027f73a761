#include "io/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

std::string normalised(const std::string& text, unsigned more) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are bits.
                   static_cast<utf8proc_option_t>(more | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? text : std::string(reinterpret_cast<const char*>(bytes), size);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
}

std::string composed(const std::string& text) {
  return is_ascii(text) ? text : normalised(text, 0);
}

std::string case_folded(const std::string& text) {
  return is_ascii(text) ? lower(text)
                        : normalised(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
}

}  // namespace vqmorph::io
