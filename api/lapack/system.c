#define _GNU_SOURCE
#include "api/lapack/system.h"

#include "api/lapack/loader.h"

#include <ctype.h>
#include <dlfcn.h>

/* A handle on the loaded library that holds the address, or NULL. */
static void *library_at(const void *address)
{
    Dl_info place;
    return address && dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* A LAPACK that came with a dlopen'ed module is in that module's scope alone. It is known by a routine that
 * this library lacks, and stays loaded, since its routines are remembered. */
static void *private_lapack_of(const void *caller)
{
    void *module = library_at(caller);
    if (!module)
        return NULL;
    void *lapack = library_at(dlsym(module, "ilaver_"));
    (void)dlclose(module);
    return lapack;
}

/* The names do not tell, but ilaver with 32-bit integers leaves half of each of these as it was. */
static bool has_64_bit_integers(void *scope)
{
    void (*ilaver)(int64_t * major, int64_t * minor, int64_t * patch) = NULL;
    *(void **)&ilaver = dlsym(scope, "ilaver_");
    int64_t major = -1, minor = -1, patch = -1;
    if (ilaver)
        ilaver(&major, &minor, &patch);
    return major >= 0 && major <= INT32_MAX;
}

static system_lapack found_in(void *scope, const lapack_call *call)
{
    const lapack_routine routine = routine_find(scope, call);
    return (system_lapack){routine, routine && has_64_bit_integers(scope)};
}

static void *reslas_openblas(void)
{
    message unused;
    const solver_module *module = module_load(&unused);
    return module ? module->library : NULL;
}

/* In the dynamic linker's order. */
static system_lapack search(const lapack_call *call, const void *caller)
{
    const system_lapack global = found_in(RTLD_NEXT, call);
    if (global.routine)
        return global;
    void *library = private_lapack_of(caller);
    if (!library)
        library = reslas_openblas();
    return library ? found_in(library, call) : (system_lapack){0};
}

/* A search takes longer than a small SVD, so each thread remembers its latest call sites. */
system_lapack system_find(const lapack_call *call, const void *caller)
{
    enum { REMEMBERED = 32 };
    static _Thread_local struct call_site {
        const void *caller;
        lapack_driver driver;
        resla_dtype dtype;
        system_lapack system;
    } sites[REMEMBERED];
    static _Thread_local unsigned searches;
    for (const struct call_site *site = sites; site < sites + REMEMBERED; ++site)
        if (site->caller == caller && site->driver == call->driver && site->dtype == call->dtype)
            return site->system;
    const system_lapack system = search(call, caller);
    sites[searches++ % REMEMBERED] = (struct call_site){caller, call->driver, call->dtype, system};
    return system;
}

void system_complain(const lapack_call *call, int32_t argument)
{
    char name[sizeof "DGESVD"];
    for (size_t i = 0; i < sizeof name; ++i)
        name[i] = (char)toupper((unsigned char)routine_name(call->driver, call->dtype)[i]);
    void (*xerbla)(const char *routine, const int32_t *argument, size_t routine_length) = NULL;
    *(void **)&xerbla = dlsym(RTLD_DEFAULT, "xerbla_");
    void *library = xerbla ? NULL : reslas_openblas();
    if (library)
        *(void **)&xerbla = dlsym(library, "xerbla_");
    if (xerbla)
        xerbla(name, &argument, sizeof name - 1);
}
