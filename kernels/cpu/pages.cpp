#include "kernels/cpu/pages.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "base/memory.hpp"

namespace vqmorph::cpu {

std::shared_ptr<void> allocate_pages(Index bytes) {
  constexpr Index kHugePage = Index{2} << 20;
  require_memory(static_cast<double>(bytes), "one buffer of this run");
  const bool huge = bytes >= kHugePage;
  const auto alignment = static_cast<std::align_val_t>(huge ? kHugePage : 256);
  void* memory = ::operator new(bytes, alignment);
#ifdef MADV_HUGEPAGE
  if (huge) {
    madvise(memory, bytes, MADV_HUGEPAGE);  // Only a hint, so a refusal is no error.
  }
#endif
  std::memset(memory, 0, bytes);
  return {memory, [alignment](void* block) { ::operator delete(block, alignment); }};
}

}  // namespace vqmorph::cpu
