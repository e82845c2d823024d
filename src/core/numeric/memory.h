#pragma once

#include <cstddef>

namespace sturdy {

// For a buffer that is about to be filled. Touching fresh small pages costs more than most passes.
void prefer_large_pages(void* start, std::size_t bytes);

}  // namespace sturdy
