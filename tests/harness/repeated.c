#include "tests/harness/repeated.h"

#include "tests/harness/harness.h"

int64_t batch_beyond_int(shape size, int64_t period)
{
    return (((int64_t)1 << 31) / (size.m * size.n) / period + 2) * period;
}

resla_matrix resident_batch(const resla_matrix *few, int64_t batch)
{
    resla_matrix all = resla_colmajor(NULL, few->dtype, few->rows, few->cols, batch);
    REQUIRE_OK(resla_alloc(context, &all.data, matrix_bytes(&all)));
    return all;
}

void fill_with_copies(const resla_matrix *all, const operand *few)
{
    const int64_t period = few->view.batch;
    REQUIRE_OK(resla_copy(context, all->data, few->view.data, few->bytes));
    for (int64_t done = period; done < all->batch; done *= 2)
        REQUIRE_OK(resla_copy(context, matrix_at(all, done).data, all->data,
                              (size_t)(smaller(done, all->batch - done) / period) * few->bytes));
}

void copy_last(const operand *to, const resla_matrix *all)
{
    const resla_matrix last = matrix_at(all, all->batch - to->view.batch);
    REQUIRE_OK(resla_copy(context, to->view.data, last.data, to->bytes));
}
