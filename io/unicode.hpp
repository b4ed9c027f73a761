// Text that looks the same, and is spelt with other code points. Bytes that are not UTF-8 stay.
#pragma once

#include <string>
#include <string_view>

namespace vqmorph::io {

bool is_ascii(std::string_view text);

/// In Unicode's normal form C, in which an accent is one with its letter.
std::string composed(const std::string& text);

/// Unicode's NFKC_Casefold: with no letter case, full-width forms or characters of no width.
std::string case_folded(const std::string& text);

}  // namespace vqmorph::io
