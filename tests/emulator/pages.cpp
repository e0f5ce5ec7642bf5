#include "tests/emulator/pages.h"

#include <algorithm>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator
{

static const size_t PAGE = size_t(sysconf(_SC_PAGESIZE)), PATTERN_BYTES = 16 << 20;

static int pattern_file()
{
    const int file = memfd_create("unwritten", MFD_CLOEXEC);
    const std::string bytes(PATTERN_BYTES, char(UNWRITTEN));
    return write(file, bytes.data(), PATTERN_BYTES) == ssize_t(PATTERN_BYTES) ? file : -1;
}

size_t whole_pages(size_t bytes)
{
    return (bytes + PAGE - 1) / PAGE * PAGE;
}

char *map_guarded(size_t bytes)
{
    static const int pattern = pattern_file();
    void *range = mmap(nullptr, bytes + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (range == MAP_FAILED)
        return nullptr;
    char *pages = static_cast<char *>(range) + PAGE;
    for (size_t done = 0; done < bytes; done += PATTERN_BYTES)
        if (mmap(pages + done, std::min(PATTERN_BYTES, bytes - done), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, pattern, 0) == MAP_FAILED) {
            unmap_guarded(pages, bytes);
            return nullptr;
        }
    return pages;
}

void unmap_guarded(char *pages, size_t bytes)
{
    munmap(pages - PAGE, bytes + 2 * PAGE);
}

} // namespace emulator
