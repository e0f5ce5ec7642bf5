/* A kernel has all its helpers inlined, and the link keeps its relocations. So its __shared__ variables are
 * the thread-local symbols that the relocations within its code name. */
#include "tests/emulator/symbols.h"

#include "tests/emulator/pages.h"
#include "tests/emulator/simt.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <map>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator
{

static auto &functions = *new std::map<uintptr_t, symbol>;

/* It stays mapped, for the names. */
static const char *map_file(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const void *bytes = mmap(nullptr, size_t(lseek(file, 0, SEEK_END)), PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        fault("the file that holds a kernel cannot be read");
    close(file);
    return static_cast<const char *>(bytes);
}

static void read_symbols(link_map &object)
{
    const char *file = map_file(*object.l_name ? object.l_name : "/proc/self/exe");
    const auto *header = reinterpret_cast<const Elf64_Ehdr *>(file);
    const auto *sections = reinterpret_cast<const Elf64_Shdr *>(file + header->e_shoff);
    const auto *end = sections + header->e_shnum, *table = sections;
    while (table < end && table->sh_type != SHT_SYMTAB)
        ++table;
    if (table == end)
        fault("the file that holds a kernel has been stripped");
    const auto *symbols = reinterpret_cast<const Elf64_Sym *>(file + table->sh_offset);
    for (const auto *s = symbols; s < symbols + table->sh_size / sizeof *s; ++s)
        if (ELF64_ST_TYPE(s->st_info) == STT_FUNC && s->st_size)
            functions[object.l_addr + s->st_value] = {file + sections[table->sh_link].sh_offset + s->st_name,
                                                      &object};

    std::set<std::pair<symbol *, const Elf64_Sym *>> counted;
    for (const auto *section = sections; section < end; ++section) {
        if (section->sh_type != SHT_RELA || sections + section->sh_link != table ||
            !(sections[section->sh_info].sh_flags & SHF_EXECINSTR))
            continue;
        const auto *first = reinterpret_cast<const Elf64_Rela *>(file + section->sh_offset);
        for (const auto *r = first; r < first + section->sh_size / sizeof *r; ++r) {
            const Elf64_Sym *variable = symbols + ELF64_R_SYM(r->r_info);
            if (ELF64_ST_TYPE(variable->st_info) != STT_TLS)
                continue;
            symbol &user = std::prev(functions.upper_bound(object.l_addr + r->r_offset))->second;
            if (counted.emplace(&user, variable).second) {
                user.static_shared += variable->st_size;
                user.variables.emplace_back(variable->st_value, variable->st_size);
            }
        }
    }
}

const symbol &symbol_of(const void *kernel)
{
    Dl_info unused;
    link_map *object = nullptr;
    if (!functions.count(uintptr_t(kernel)) &&
        dladdr1(kernel, &unused, reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP))
        read_symbols(*object);
    return functions.at(uintptr_t(kernel));
}

/* Fewer NOPs than a warp's are padding. */
unsigned max_threads(const void *kernel)
{
    constexpr unsigned char NOP = 0x90;
    const auto *entry = static_cast<const unsigned char *>(kernel), *first = entry;
    while (first[-1] == NOP)
        --first;
    return entry - first < 32 ? 1024 : unsigned(entry - first) / 32 * 32;
}

void spoil_static_shared(const symbol &kernel)
{
    char *storage = nullptr;
    if (!kernel.variables.empty() && dlinfo(kernel.object, RTLD_DI_TLS_DATA, &storage) == 0 && storage)
        for (const auto &[offset, size] : kernel.variables)
            memset(storage + offset, UNWRITTEN, size);
}

} // namespace emulator
