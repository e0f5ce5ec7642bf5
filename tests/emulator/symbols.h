/* What the linker knows of a kernel. */
#pragma once

#include <cstddef>
#include <vector>

namespace emulator
{

struct symbol {
    const char *name; /* mangled */
    void *object;     /* the library or program that holds it */
    size_t static_shared = 0;
    std::vector<std::pair<size_t, size_t>> variables =
        {}; /* the offset and size of each that is __shared__ */
};

const symbol &symbol_of(const void *kernel);

/* From its __launch_bounds__, if it has them. */
unsigned max_threads(const void *kernel);

/* Makes the calling thread's copy of its __shared__ variables look unwritten. */
void spoil_static_shared(const symbol &kernel);

} // namespace emulator
