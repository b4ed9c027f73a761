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

}  // namespace vqmorph
