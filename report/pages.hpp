// The pages that the build joins from their parts.
#pragma once

#include <string_view>

namespace vqmorph {

/// report/page/ and Vega.
std::string_view report_page();
/// report/explorer/.
std::string_view explorer_page();

}  // namespace vqmorph
