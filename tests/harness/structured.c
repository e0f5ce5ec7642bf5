#include "tests/harness/structured.h"

#include "tests/harness/harness.h"
#include "tests/support/generate.h"
#include "tests/support/random.h"

#include <math.h>

/* Fills the matrix with an expression in i and j. */
#define DEFINE_FILL(name, entry)                                                                             \
    static void name(blank to)                                                                               \
    {                                                                                                        \
        for (int64_t j = 0; j < to.a->cols; j++)                                                             \
            for (int64_t i = 0; i < to.a->rows; i++)                                                         \
                matrix_set(to.a, i, j, (double)(entry));                                                     \
    }

/* The column that row i crosses on the line from corner to corner. */
static int64_t level(blank to, int64_t i)
{
    return i * to.a->cols / to.a->rows;
}

static double bell(int64_t distance)
{
    return exp(-(double)(distance * distance) / 50);
}

DEFINE_FILL(fill_ones, 1)
DEFINE_FILL(fill_sorted_groups, j == 0 || j == level(to, i))
DEFINE_FILL(fill_checkerboard, (i + j) % 2)
DEFINE_FILL(fill_triangle, j <= level(to, i))
DEFINE_FILL(fill_minimum, smaller(i, j) + 1)
DEFINE_FILL(fill_blur, bell(j - level(to, i)))

static void fill_shuffled_groups(blank to)
{
    random_stream random = {.state = to.seed};
    for (int64_t i = 0; i < to.a->rows; i++) {
        matrix_set(to.a, i, 0, 1);
        matrix_set(to.a, i, random_below(&random, to.a->cols), 1);
    }
}

static void fill_sparse_ones(blank to)
{
    random_stream random = {.state = to.seed};
    for (int64_t entry = 0; entry < to.a->rows; entry++) {
        const int64_t i = random_below(&random, to.a->rows);
        matrix_set(to.a, i, random_below(&random, to.a->cols), 1);
    }
}

/* Of a ring, again and again down the rows. */
static void fill_laplacian(blank to)
{
    const int64_t n = to.a->cols;
    for (int64_t i = 0; i < to.a->rows; i++) {
        matrix_set(to.a, i, (i + n - 1) % n, -1);
        matrix_set(to.a, i, (i + 1) % n, -1);
        matrix_set(to.a, i, i % n, 2);
    }
}

static void fill_weighted_shift(blank to)
{
    for (int64_t j = 0; j < to.a->cols; j++)
        matrix_set(to.a, (j + 1) % to.a->rows, j, j % 2 ? 1e-5 : 900);
}

static void fill_units(blank to)
{
    generate_normal(to.a, to.seed);
    for (int64_t j = 0; j < to.a->cols; j++) {
        const resla_matrix one = matrix_block(to.a, 0, j, to.a->rows, 1);
        matrix_assign(&one, &one, pow(10, (double)(j * 5 % 13 - 6)));
    }
}

static void fill_offset(blank to)
{
    generate_normal(to.a, to.seed);
    for (int64_t j = 0; j < to.a->cols; j++)
        for (int64_t i = 0; i < to.a->rows; i++)
            matrix_set(to.a, i, j, matrix_get(to.a, i, j) + to.parameter);
}

void fill_band(blank to)
{
    for (int64_t j = 0; j < to.a->cols; j++) {
        const double place = (double)j, scattered = pow(1e-20, fmod(place * place * 0.618034, 1));
        const double diagonals[] = {fabs(place - (double)to.a->cols / 2) + 1, fabs(fmod(place, 21) - 10) + 1,
                                    scattered, (double)(j % 3), 1};
        const double links[] = {1, j % 21 == 20 ? sqrt(type_eps(to.a->dtype)) : 1,
                                pow(1e-20, fmod(place * 0.754878, 1)), (double)(j % 5 > 0), 1};
        matrix_set(to.a, j, j, diagonals[(int)to.parameter]);
        if (j + 1 < to.a->cols)
            matrix_set(to.a, j, j + 1, links[(int)to.parameter]);
    }
}

family_list structured_families(void)
{
    static const family members[] = {
        {"all ones", fill_ones, 0},
        {"an intercept and sorted groups", fill_sorted_groups, 0},
        {"an intercept and shuffled groups", fill_shuffled_groups, 0},
        {"about a one a row", fill_sparse_ones, 0},
        {"checkerboard", fill_checkerboard, 0},
        {"triangular ones", fill_triangle, 0},
        {"min(i, j)", fill_minimum, 0},
        {"Laplacian", fill_laplacian, 0},
        {"Gaussian blur", fill_blur, 0},
        {"Kahan", fill_kahan, 1.2},
        {"a shift by 900 and 1e-5", fill_weighted_shift, 0},
        {"glued Wilkinson", fill_band, GLUED_WILKINSON},
        {"units from 1e-6 to 1e6", fill_units, 0},
        {"an offset of 1e4", fill_offset, 1e4},
    };
    _Static_assert(COUNT(members) == STRUCTURED_FAMILIES, "STRUCTURED_FAMILIES counts this table");
    return (family_list){members, COUNT(members)};
}
