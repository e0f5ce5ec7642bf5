#include "tests/harness/factor_families.h"

#include "tests/harness/harness.h"
#include "tests/harness/structured.h"
#include "tests/support/factors.h"
#include "tests/support/generate.h"
#include "tests/support/random.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_JOINED = 96 };

static double eps(blank to)
{
    return type_eps(to.a->dtype);
}

/* Defines a fill with random vectors, whose value i of n is an expression. */
#define DEFINE_SPECTRUM(name, value)                                                                         \
    static void name(blank to)                                                                               \
    {                                                                                                        \
        const int64_t n = to.a->cols;                                                                        \
        double *values = must_alloc(n, sizeof *values);                                                      \
        for (int64_t i = 0; i < n; i++)                                                                      \
            values[i] = (value);                                                                             \
        generate_hermitian_spectrum(to.a, values, to.seed);                                                  \
        free(values);                                                                                        \
    }

static double even(double last, int64_t i, int64_t n)
{
    return spaced_value(SPACING_EVEN, last, i, n);
}

static double alternating(int64_t i)
{
    return i % 2 ? -1 : 1;
}

static double far(blank to)
{
    return pow(type_is_single(to.a->dtype) ? 1e25 : 1e200, to.parameter);
}

DEFINE_SPECTRUM(fill_even, even(to.parameter, i, n))
DEFINE_SPECTRUM(fill_graded, spaced_value(SPACING_GEOMETRIC, 1 / to.parameter, i, n))
DEFINE_SPECTRUM(fill_graded_signs, alternating(i) * spaced_value(SPACING_GEOMETRIC, 1 / to.parameter, i, n))
DEFINE_SPECTRUM(fill_negative, -even(to.parameter, i, n))
DEFINE_SPECTRUM(fill_one_cluster, 1 + to.parameter * (double)i * eps(to))
DEFINE_SPECTRUM(fill_three_clusters, (double)(i % 3 - 1) + to.parameter * (double)i * eps(to))
DEFINE_SPECTRUM(fill_opposite_pairs, alternating(i) * even(to.parameter, i - i % 2, n))
DEFINE_SPECTRUM(fill_root_eps_apart, 1 + (double)i * sqrt(eps(to)))
DEFINE_SPECTRUM(fill_rank_share, (double)i <= to.parameter * (double)(n - 2) || i == 0 ? even(0.5, i, n) : 0)
DEFINE_SPECTRUM(fill_singular_signs, i % 3 == 2 ? 0 : alternating(i) * even(0.5, i, n))
DEFINE_SPECTRUM(fill_two_levels, even(0.6, i, n) * (i % 2 ? 0.02 : 1))
DEFINE_SPECTRUM(fill_far_spectrum, far(to) * even(0.2, i, n))
DEFINE_SPECTRUM(fill_share_of_max, to.parameter *type_max(to.a->dtype) * even(0.5, i, n))
DEFINE_SPECTRUM(fill_both_extremes, alternating(i) * 0.9 * type_max(to.a->dtype) * even(0.5, i, n))
DEFINE_SPECTRUM(fill_spaced_signs, alternating(i / 2) * spaced_value((spacing)to.parameter, eps(to), i, n))

static void fill_normal(blank to)
{
    generate_hermitian(to.a, to.seed);
}

/* With a zero diagonal: 2 x 2 blocks, the far diagonal, a path, or a star. */
enum { SWAPS, EXCHANGE, PATH, STAR };

static void fill_links(blank to)
{
    random_stream random = {.state = to.seed};
    const int64_t n = to.a->cols;
    for (int64_t i = 1; i < n; i++) {
        const int64_t partner = (const int64_t[]){i ^ 1, n - 1 - i, i - 1, 0}[(int)to.parameter];
        if (partner < i)
            matrix_set(to.a, i, partner, random_phase(&random, type_is_complex(to.a->dtype)));
    }
}

/* D A D, where D rises to one from eps to the power of the parameter, or falls if that is negative. */
static void fill_scaled_sides(blank to)
{
    const int64_t n = to.a->cols;
    fill_normal(to);
    for (int64_t i = 0; i < n; i++) {
        const resla_matrix row = matrix_block(to.a, i, 0, 1, n), column = matrix_block(to.a, 0, i, n, 1);
        const double scale = spaced_value(SPACING_GEOMETRIC, pow(eps(to), fabs(to.parameter)),
                                          to.parameter < 0 ? i : n - 1 - i, n);
        matrix_assign(&row, &row, scale);
        matrix_assign(&column, &column, scale);
    }
}

/* The reduction meets columns that are already zero. */
static void fill_blocks(blank to)
{
    const int64_t side = (int64_t)to.parameter;
    for (int64_t i = 0; i < to.a->cols; i += side) {
        const int64_t n = smaller(side, to.a->cols - i);
        const resla_matrix block = matrix_block(to.a, i, i, n, n);
        generate_hermitian(&block, to.seed);
    }
}

/* The identity, but for entries whose squares vanish beside it. */
static void fill_nearly_identity(blank to)
{
    fill_normal(to);
    matrix_assign(to.a, to.a, pow(eps(to), to.parameter));
    for (int64_t i = 0; i < to.a->cols; i++)
        matrix_set(to.a, i, i, 1);
}

static void fill_identity(blank to)
{
    generate_lapack_type(to.a, TYPE_IDENTITY, SCALE_ONE, to.seed);
}

static void fill_mean(blank to)
{
    matrix_fill(to.a, to.parameter / (double)to.a->cols);
}

static family_list hard_hermitian_families(void)
{
    static const family members[] = {
        {"normal", fill_normal, 0},
        {"positive, condition 1e6", fill_graded, 1e6},
        {"indefinite, condition 1e12", fill_graded_signs, 1e12},
        {"negative definite", fill_negative, 0.1},
        {"equal values", fill_one_cluster, 0},
        {"values 1 eps apart", fill_one_cluster, 1},
        {"values 10 eps apart", fill_one_cluster, 10},
        {"values sqrt(eps) apart", fill_root_eps_apart, 0},
        {"values -1, 0 and 1", fill_three_clusters, 0},
        {"clusters at -1, 0 and 1", fill_three_clusters, 3},
        {"opposite pairs", fill_opposite_pairs, 0.1},
        {"rank 1", fill_rank_share, 0},
        {"rank n/2", fill_rank_share, 0.5},
        {"rank n-1", fill_rank_share, 1},
        {"singular and indefinite", fill_singular_signs, 0},
        {"(i + 1)(j + 1)", fill_product, 0},
        {"Wilkinson", fill_band, WILKINSON},
        {"a band of all sizes", fill_band, SCATTERED_BAND},
        {"a band with zeros", fill_band, BAND_WITH_ZEROS},
        {"a band of ones", fill_band, BAND_OF_ONES},
        {"swaps", fill_links, SWAPS},
        {"exchange", fill_links, EXCHANGE},
        {"a path", fill_links, PATH},
        {"a star", fill_links, STAR},
        {"equal blocks of 5", fill_blocks, 5},
        {"the identity plus eps", fill_nearly_identity, 1},
        {"the identity plus eps^4", fill_nearly_identity, 4},
        {"sides rising from eps", fill_scaled_sides, 1},
        {"sides rising from eps^5", fill_scaled_sides, 5},
        {"sides falling to eps^5", fill_scaled_sides, -5},
        {"huge entries", fill_far, 1},
        {"tiny entries", fill_far, -1},
        {"denormal entries", fill_denormal, 0.125},
        {"deeply denormal entries", fill_denormal, 0x1p-12},
        {"barely finite", fill_both_extremes, 0},
        {"a giant last entry", fill_late_giant, 0},
    };
    return (family_list){members, COUNT(members)};
}

/* As the SVD's type, whose parameter it has, but the spaced values are eigenvalues of either sign. */
static void fill_hermitian_type(blank to)
{
    const lapack_type type = (lapack_type)((int)to.parameter / SCALE_COUNT);
    const lapack_scale scale = (lapack_scale)((int)to.parameter % SCALE_COUNT);
    if (type < TYPE_DIAGONAL_EVEN || type > TYPE_DENSE_ONE_LARGE) {
        generate_lapack_type(to.a, type, scale, to.seed);
        return;
    }
    if (type >= TYPE_DENSE_EVEN)
        fill_spaced_signs((blank){to.a, type - TYPE_DENSE_EVEN, to.seed});
    for (int64_t i = 0, n = to.a->cols; type < TYPE_DENSE_EVEN && i < n; i++)
        matrix_set(to.a, i, i,
                   alternating(i / 2) * spaced_value((spacing)(type - TYPE_DIAGONAL_EVEN), eps(to), i, n));
    matrix_assign(to.a, to.a, lapack_scale_factor(to.a->dtype, scale));
}

/* Shuffles `more` into the first `count` members. */
static int shuffle_in(family *members, int count, family_list more)
{
    random_stream random = {.state = (uint64_t)count};
    ck_assert_int_le(count + more.count, MAX_JOINED);
    for (int i = 0; i < more.count; i++, count++) {
        const int64_t place = random_below(&random, count + 1);
        members[count] = members[place];
        members[place] = more.members[i];
    }
    return count;
}

family_list eigh_families(void)
{
    static family members[MAX_JOINED];
    static int count;
    if (count == 0) {
        count = shuffle_in(members, 0, lapack_families());
        for (int i = 0; i < count; i++)
            members[i].fill = fill_hermitian_type;
        count = shuffle_in(members, count, hard_hermitian_families());
        count = shuffle_in(members, count, structured_families());
    }
    return (family_list){members, count};
}

family_list qr_families(void)
{
    static family members[MAX_JOINED];
    static int count;
    if (count == 0) {
        count = shuffle_in(members, 0, lapack_families());
        count = shuffle_in(members, count, hard_families());
        count = shuffle_in(members, count, structured_families());
    }
    return (family_list){members, count};
}

family_list mixed_hermitian_families(void)
{
    static const family members[] = {{"normal", fill_normal, 0},
                                     {"singular and indefinite", fill_singular_signs, 0},
                                     {"positive, condition 1e6", fill_graded, 1e6},
                                     {"values 10 eps apart", fill_one_cluster, 10},
                                     {"zero", fill_mean, 0}};
    return (family_list){members, COUNT(members)};
}

family_list signed_families(void)
{
    static const family members[] = {{"opposite pairs", fill_opposite_pairs, 0.5},
                                     {"singular and indefinite", fill_singular_signs, 0},
                                     {"negative definite", fill_negative, 0.5},
                                     {"swaps", fill_links, SWAPS}};
    return (family_list){members, COUNT(members)};
}

family_list positive_families(void)
{
    static const family members[] = {{"condition 5", fill_even, 0.2},
                                     {"rank n/2", fill_rank_share, 0.5},
                                     {"two levels", fill_two_levels, 0},
                                     {"zero", fill_mean, 0},
                                     {"rank 1", fill_rank_share, 0},
                                     {"rank n-1", fill_rank_share, 1},
                                     {"all 1/n", fill_mean, 1},
                                     {"identity", fill_identity, 0},
                                     {"values 10 eps apart", fill_one_cluster, 10},
                                     {"huge values", fill_far_spectrum, 1},
                                     {"tiny values", fill_far_spectrum, -1},
                                     {"values near overflow", fill_share_of_max, 0x1p-10}};
    return (family_list){members, COUNT(members)};
}

family_list affordable(family_list list, shape size, int turn)
{
    /* In multiplications, m n k for each matrix. On the emulated card even the least has a price. */
    const int64_t budget = SCALED(on_gpu() ? 60000000 : 2500000, 40000),
                  cost = size.m * size.n * smaller(size.m, size.n) + 2000;
    const int count = (int)smaller(list.count, larger(2, budget / cost));
    return (family_list){list.members + smaller((int64_t)turn * count % list.count, list.count - count),
                         count};
}
