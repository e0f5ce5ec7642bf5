#include "tests/harness/problem.h"

#include "tests/harness/harness.h"
#include "tests/support/factors.h"
#include "tests/support/reference.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

problem problem_new(resla_dtype dtype, shape size, int64_t batch, family_list families)
{
    const problem p = {matrix_new(dtype, size.m, size.n, batch), families,
                       must_alloc(batch, sizeof(double *)), false};
    for (int64_t b = 0; b < batch && size.m > 0 && size.n > 0; b++) {
        const family *kind = &families.members[b % families.count];
        const resla_matrix one = matrix_at(&p.a, b), tall = size.m < size.n ? matrix_transposed(&one) : one;
        kind->fill((blank){&tall, kind->parameter, (uint64_t)((size.m * 1009 + size.n) * 1000003 + b)});
    }
    return p;
}

problem problem_of(resla_dtype dtype, shape size, family_list families)
{
    return problem_new(dtype, size, families.count, families);
}

problem problem_repeated(resla_dtype dtype, shape size, family_list families, int64_t rounds)
{
    problem once = problem_of(dtype, size, families);
    const int64_t batch = rounds * families.count;
    const problem p = {matrix_new(dtype, size.m, size.n, batch), families,
                       must_alloc(batch, sizeof(double *)), false};
    for (int64_t r = 0; r < rounds; r++)
        memcpy(matrix_at(&p.a, r * families.count).data, once.a.data, matrix_bytes(&once.a));
    problem_free(&once);
    return p;
}

problem problem_filling(resla_dtype dtype, shape size, family_list families)
{
    const int64_t batch =
        smaller(SCALED(20000, 600), larger(SCALED(140, 8), SCALED(1 << 21, 1 << 15) / (size.m * size.n)));
    return problem_repeated(dtype, size, families, batch / families.count + 1);
}

static double magnitude(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

problem as_hermitian(problem p)
{
    for (int64_t b = 0; b < p.a.batch; b++) {
        const resla_matrix one = matrix_at(&p.a, b);
        for (int64_t j = 0; j < one.cols; j++)
            for (int64_t i = 0; i < j; i++)
                if (magnitude(matrix_get(&one, i, j)) > magnitude(matrix_get(&one, j, i)))
                    matrix_set(&one, j, i, conj(matrix_get(&one, i, j)));
    }
    make_hermitian(&p.a);
    p.is_hermitian = true;
    return p;
}

void hide_the_rest(const resla_matrix *triangle, bool upper)
{
    const int64_t n = triangle->rows;
    for (int64_t b = 0; b < triangle->batch; b++) {
        const resla_matrix one = matrix_at(triangle, b);
        for (int64_t j = 0; j < n; j++) {
            const resla_matrix rest = matrix_block(&one, upper ? j + 1 : 0, j, upper ? n - 1 - j : j, 1),
                               diagonal = matrix_block(&one, j, j, 1, 1),
                               parts = resla_colmajor(diagonal.data, resla_real_dtype(one.dtype), 2, 1, 1);
            matrix_fill(&rest, NAN);
            if (type_is_complex(one.dtype))
                matrix_set(&parts, 1, 0, (const double[]){0.7, -type_max(one.dtype), NAN}[(j + b) % 3]);
        }
    }
}

void problem_free(problem *p)
{
    for (int64_t b = 0; b < p->a.batch; b++)
        free(p->references[b]);
    free(p->references);
    matrix_free(&p->a);
}

const char *problem_family(const problem *p, int64_t b)
{
    return p->families.members[b % p->families.count].name;
}

const double *problem_reference(const problem *p, int64_t b)
{
    if (!p->references[b]) {
        const resla_matrix one = matrix_at(&p->a, b);
        p->references[b] = p->is_hermitian ? reference_eigenvalues(&one) : reference_values(&one);
    }
    return p->references[b];
}

static double share_beyond(const double *values, int64_t count, int64_t kept)
{
    double all = 0, beyond = 0;
    for (int64_t i = 0; i < count && values[i] > 0; i++) {
        const double square = pow(values[i] / values[0], 2);
        all += square;
        beyond += i < kept ? 0 : square;
    }
    return all > 0 ? beyond / all : 0;
}

double problem_share_beyond(const problem *p, int64_t b, int64_t kept)
{
    const int64_t k = smaller(p->a.rows, p->a.cols);
    const double *values = problem_reference(p, b);
    if (k == 0 || values[0] == 0 || values[0] >= DBL_MIN / DBL_EPSILON)
        return share_beyond(values, k, kept);
    /* Denormal values have lost digits that their share has not. */
    const resla_matrix one = matrix_at(&p->a, b);
    resla_matrix raised = matrix_new(one.dtype, one.rows, one.cols, 1);
    matrix_assign(&raised, &one, 0x1p512);
    double *exact = reference_values(&raised);
    const double share = share_beyond(exact, k, kept);
    free(exact);
    matrix_free(&raised);
    return share;
}
