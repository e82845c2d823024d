#include "core/numeric/memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <memory>

namespace sturdy {

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = std::size_t{1} << 21;
  if (std::align(kPage, kPage, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % kPage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace sturdy
