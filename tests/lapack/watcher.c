/* Preloaded in front of libresla_lapack, this sees what LAPACK's test programs let through: their ratios are
 * taken with MAX, which drops a NaN. It also counts the solves, to be compared with the library's log. */
#define _GNU_SOURCE
#include "api/lapack/other.h"
#include "host_fallback/entries.h"

#include <dlfcn.h>
#include <stdio.h>

static _Atomic long solves, faulty;

static bool descends_to_zero(const resla_matrix *s)
{
    for (int64_t i = 0; i < s->rows; i++)
        if (!(creal(entry_get(s, i, 0)) >= (i + 1 < s->rows ? creal(entry_get(s, i + 1, 0)) : 0)))
            return false;
    return true;
}

void lapack_serve(const lapack_arguments *given, const void *caller)
{
    (void)caller;
    const lapack_call call = call_read(given);
    static _Thread_local int depth; /* the host back end's own calls come back through here */
    depth++;
    routine_forward(routine_find(RTLD_NEXT, &call), given);
    depth--;
    message unused;
    if (depth > 0 || call_check(&call, &unused) || call.lwork == WORKSPACE_QUERY || call.m == 0 ||
        call.n == 0)
        return;
    const svd_operands x = call_operands(&call);
    solves++;
    faulty += *given->info != 0 || !entries_are_finite(&x.u) || !entries_are_finite(&x.s) ||
              !entries_are_finite(&x.vh) || !descends_to_zero(&x.s);
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "Watched %ld solves, %ld faulty\n", solves, faulty);
}
