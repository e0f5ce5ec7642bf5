/* Preloaded in front of libresla_lapack, this sees what LAPACK's test programs let through: their ratios are
 * taken with MAX, which drops a NaN. It also counts the solves, to be compared with the library's log. */
#define _GNU_SOURCE
#include "api/lapack/other.h"
#include "host_fallback/entries.h"

#include <dlfcn.h>
#include <stdio.h>

static _Atomic long solves, faulty;

/* Eigenvalues ascend, and singular values descend to zero or more. */
static bool is_in_order(const lapack_call *call, const resla_matrix *s)
{
    const double sign = call->driver == SYEVD ? -1 : 1;
    for (int64_t i = 1; i < s->rows; i++)
        if (sign * creal(entry_get(s, i - 1, 0)) < sign * creal(entry_get(s, i, 0)))
            return false;
    return call->driver == SYEVD || creal(entry_get(s, s->rows - 1, 0)) >= 0;
}

static bool has_right_rank(const lapack_call *call, const resla_matrix *s)
{
    int32_t rank = 0;
    for (int64_t i = 0; i < s->rows; i++)
        rank += creal(entry_get(s, i, 0)) > call_cutoff(call) * creal(entry_get(s, 0, 0));
    return *call->rank == rank;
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
    if (depth > 0 || call_check(&call, &unused) || !call_has_work(&call))
        return;
    const svd_operands x = call_operands(&call);
    const resla_matrix b = call_b(&call, max64(call.m, call.n));
    solves++;
    faulty += *given->info != 0 || !entries_are_finite(&x.u) || !entries_are_finite(&x.s) ||
              !entries_are_finite(&x.vh) || !entries_are_finite(&b) || !is_in_order(&call, &x.s) ||
              (call.driver == GELSD && !has_right_rank(&call, &x.s));
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "Watched %ld solves, %ld faulty\n", solves, faulty);
}
