#include "tests/mpi/split.h"

#include <stdlib.h>

int rank, ranks;

int64_t first_row(split how, int64_t rows, int of_rank)
{
    if (of_rank == 0 || of_rank == ranks)
        return of_rank ? rows : 0;
    const int64_t starts[SPLITS] = {rows * of_rank / ranks, rows, 0, smaller(rows, (int64_t)2 * of_rank)};
    return starts[how];
}

static resla_matrix rows_of(const resla_matrix *v, split how, int of_rank)
{
    const int64_t first = first_row(how, v->rows, of_rank), end = first_row(how, v->rows, of_rank + 1);
    if (!v->dtype || end == first)
        return resla_colmajor(NULL, v->dtype, 0, v->cols, 1);
    return matrix_block(v, first, 0, end - first, v->cols);
}

part part_of(const call *c, split how)
{
    return (part){.ctx = context,
                  .comm = MPI_COMM_WORLD,
                  .a = rows_of(&c->a.view, how, rank),
                  .u = rows_of(&c->u.view, how, rank),
                  .s = c->s.view,
                  .vh = c->vh.view,
                  .info = c->info.view.data,
                  .options = c->options};
}

static const resla_matrix *given(const resla_matrix *v)
{
    return v->dtype ? v : NULL;
}

resla_status part_compute(const part *p)
{
    return svd_compute_mpi(p->ctx, p->comm, given(&p->a), given(&p->u), given(&p->s), given(&p->vh), p->info,
                           &p->options);
}

static void collect_u(const resla_matrix *u, split how)
{
    for (int from = 0; from < ranks; from++) {
        const resla_matrix theirs = rows_of(u, how, from);
        if (!theirs.data)
            continue;
        resla_matrix packed = matrix_new(u->dtype, theirs.rows, theirs.cols, 1);
        matrix_assign(&packed, &theirs, 1);
        MPI_Bcast(packed.data, (int)matrix_bytes(&packed), MPI_BYTE, from, MPI_COMM_WORLD);
        matrix_assign(&theirs, &packed, 1);
        matrix_free(&packed);
    }
}

static void expect_as_on_first(const operand *x, const char *label, const char *name)
{
    if (!x->host)
        return;
    char *first = memcpy(must_alloc((int64_t)x->bytes, 1), x->host, x->bytes);
    MPI_Bcast(first, (int)x->bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    EXPECT(memcmp(first, x->host, x->bytes) == 0, "%s: %s differs on rank %d", label, name, rank);
    free(first);
}

void collect(const call *c, split how)
{
    call_fetch(c);
    if (c->u.host)
        collect_u(&c->u.mirror, how);
    expect_as_on_first(&c->s, c->label, "s");
    expect_as_on_first(&c->vh, c->label, "vh");
    expect_as_on_first(&c->info, c->label, "info");
}

bool split_solve(const call *c, split how, resla_status wanted)
{
    const part mine = part_of(c, how);
    int good = EXPECT_STATUS(c->label, part_compute(&mine), wanted);
    MPI_Allreduce(MPI_IN_PLACE, &good, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    collect(c, how);
    return good;
}

bool is_my_turn(void)
{
    static int turn;
    return turn++ % ranks == rank;
}
