// The entry points of libFuzzer; scripts/fuzz builds and runs them.
#include <cstdint>

#include "io/files.hpp"
#include "tests/fuzz/parsers.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::filesystem::create_directory("corpus");
  for (int i = 0; const std::string& seed : vqmorph::test::fuzzing_seeds()) {
    vqmorph::io::write_file(fmt::format("corpus/seed{}", i++), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  vqmorph::test::parse_anything({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
