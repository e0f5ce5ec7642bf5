/* What the linker knows of a kernel. */
#pragma once

#include <cstddef>

namespace emulator
{

struct symbol {
    const char *name; /* mangled */
    size_t static_shared;
};

const symbol &symbol_of(const void *kernel);

} // namespace emulator
