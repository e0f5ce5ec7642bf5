/* Without a GPU, the peers are LAPACKE's drivers as a program would plainly call them. */
#include "perf/peers/peers_host.h"

#include "perf/bench/failure.h"
#include "perf/bench/platform.h"
#include <lapacke.h>

static resla_status keep_info(const peer *p, lapack_int info)
{
    *(int *)p->info = info;
    return info == LAPACK_WORK_MEMORY_ERROR ? out_of_host_memory() : RESLA_OK;
}

/* It gives both factors or neither. */
static resla_status gesdd_solve(const peer *p)
{
    const char vectors = p->full ? 'A' : 'S';
    return keep_info(p, BY_TYPE(p->dtype, LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd,
                                LAPACK_COL_MAJOR, p->want_u || p->want_v ? vectors : 'N', p->m, p->n, p->a,
                                p->m, p->s, p->u, p->m, p->v, peer_vectors(p, p->n)));
}

static resla_status syevd_solve(const peer *p)
{
    return keep_info(p, BY_TYPE(p->dtype, LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd,
                                LAPACK_COL_MAJOR, p->want_u ? 'V' : 'N', 'L', p->n, p->a, p->n, p->s));
}

/* Packs A's first rows into `to`. */
static void copy_rows(const peer *p, int rows, void *to)
{
    BY_TYPE(p->dtype, LAPACKE_slacpy_work, LAPACKE_dlacpy_work, LAPACKE_clacpy_work, LAPACKE_zlacpy_work,
            LAPACK_COL_MAJOR, 'A', rows, p->n, p->a, p->m, to, rows);
}

static resla_status geqrf_solve(const peer *p)
{
    const lapack_int info = BY_TYPE(p->dtype, LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf,
                                    LAPACK_COL_MAJOR, p->m, p->n, p->a, p->m, p->tau);
    if (info != 0 || !p->want_u)
        return keep_info(p, info);
    copy_rows(p, p->k, p->v);
    if (p->full)
        copy_rows(p, p->m, peer_q(p));
    return keep_info(p,
                     BY_TYPE(p->dtype, LAPACKE_sorgqr, LAPACKE_dorgqr, LAPACKE_cungqr, LAPACKE_zungqr,
                             LAPACK_COL_MAJOR, p->m, peer_vectors(p, p->m), p->k, peer_q(p), p->m, p->tau));
}

const peer_driver host_peers[] = {
    {.name = "gesdd", .gives_vh = true, .solve = gesdd_solve},
    {.name = "syevd", .kind = FACTOR_EIGH, .solve = syevd_solve},
    {.name = "geqrf+orgqr", .kind = FACTOR_QR, .solve = geqrf_solve},
    {.name = NULL},
};
