/* Address space for the cards' memory. */
#pragma once

#include <cstddef>

namespace emulator
{

/* What memory holds until it is written: a NaN, or -1. */
constexpr int UNWRITTEN = 0xff;

/* Whole pages of UNWRITTEN that cost nothing until touched, between two that fault. Null if the process has
 * no room. */
char *map_guarded(size_t bytes);
void unmap_guarded(char *pages, size_t bytes);

size_t whole_pages(size_t bytes);

} // namespace emulator
