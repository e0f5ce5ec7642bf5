/* Runs the main function of each module that is named, in a scope of its own, as an interpreter loads its
 * extensions. It has no LAPACK itself. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *module = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        int (*run)(void) = NULL;
        if (module)
            *(void **)&run = dlsym(module, "main");
        if (!run)
            puts(dlerror());
        if (!run || run() != EXIT_SUCCESS)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
