#define _GNU_SOURCE
#include "api/cusolver/real.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* cuSOLVER is known by a function that this library lacks. */
static const char landmark[] = "cusolverDnCreate";

/* A handle on the loaded library that holds the address, or NULL. */
static void *library_holding(const void *address)
{
    Dl_info place;
    return address && dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static int copy_path_if_cusolver(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    return strstr(object->dlpi_name, "libcusolver.so") &&
           snprintf(path, PATH_MAX, "%s", object->dlpi_name) > 0;
}

static void *any_loaded(void)
{
    char path[PATH_MAX];
    return dl_iterate_phdr(copy_path_if_cusolver, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static bool defines(void *library, const char *name)
{
    void *definer = library_holding(dlsym(library, name));
    if (definer)
        (void)dlclose(definer);
    return definer == library;
}

/* The caller's own dependency comes first: a module's may be out of the global scope, or of another release
 * than the one in it. What is found stays loaded, since it is remembered. */
static real_cusolver search(const void *caller)
{
    real_cusolver real = {0};
    void *module = library_holding(caller);
    if (module) {
        real = (real_cusolver){library_holding(dlsym(module, landmark)), defines(module, "resla_create")};
        (void)dlclose(module);
    }
    if (!real.library)
        real.library = library_holding(dlsym(RTLD_NEXT, landmark));
    if (!real.library)
        real.library = any_loaded();
    return real;
}

/* A search takes longer than a small solve, so each thread remembers its latest call sites. */
real_cusolver real_find(const void *caller)
{
    enum { REMEMBERED = 64 };
    static _Thread_local const void *callers[REMEMBERED];
    static _Thread_local real_cusolver found[REMEMBERED];
    static _Thread_local unsigned searches;
    for (int i = 0; i < REMEMBERED; ++i)
        if (callers[i] == caller && found[i].library)
            return found[i];
    const unsigned oldest = searches++ % REMEMBERED;
    callers[oldest] = caller;
    return found[oldest] = search(caller);
}
