// The model is inside the library, so no program can be parted from it.
#include "pipeline/recipes/builtin.hpp"

asm("/* " VQMORPH_BUILTIN_CHECKSUM
    " */\n"
    ".pushsection .rodata\n"
    "vqmorph_builtin_first:\n"
    ".incbin \"" VQMORPH_BUILTIN_PATH
    "\"\n"
    "vqmorph_builtin_last:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char vqmorph_builtin_first[];
extern "C" [[gnu::visibility("hidden")]] const char vqmorph_builtin_last[];

namespace vqmorph {

std::string_view builtin_model_bytes() { return {vqmorph_builtin_first, vqmorph_builtin_last}; }

std::string_view advice_on_model(std::string_view checksum) {
  return checksum == "a7294eb3"
             ? "; a7294eb3 is the builtin of version 0.2: in a checkout of vqmorph, run "
               "'git show 3f3e1a3:models/builtin.h5 > builtin-0.2.h5', and use that file as the "
               "model"
             : "";
}

}  // namespace vqmorph
