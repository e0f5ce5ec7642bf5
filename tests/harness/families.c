#include "tests/harness/families.h"

#include "tests/harness/harness.h"
#include "tests/support/generate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double eps(blank to)
{
    return type_eps(to.a->dtype);
}

static resla_matrix column(blank to, int64_t j)
{
    return matrix_block(to.a, 0, j, to.a->rows, 1);
}

static void fill_normal(blank to)
{
    generate_normal(to.a, to.seed);
}

static void fill_graded(blank to)
{
    generate_graded(to.a, to.seed);
}

static void fill_ramp(blank to)
{
    generate_ramp(to.a);
}

static void fill_constant(blank to)
{
    matrix_fill(to.a, to.parameter);
}

void fill_condition(blank to)
{
    generate_spaced(to.a, SPACING_GEOMETRIC, 1 / to.parameter, to.seed);
}

void fill_cluster(blank to)
{
    generate_spaced(to.a, SPACING_EVEN, 1 + to.parameter * (double)(to.a->cols - 1) * eps(to), to.seed);
}

static void fill_floor_at_root_eps(blank to)
{
    generate_spaced(to.a, SPACING_ONE_LARGE, to.parameter * sqrt(eps(to)), to.seed);
}

static void fill_floor_at_eps(blank to)
{
    generate_spaced(to.a, SPACING_ONE_LARGE, to.parameter * eps(to), to.seed);
}

/* A share of 0 gives rank 1, and a share of 1 gives rank k - 1. */
static void fill_rank(blank to)
{
    const int64_t k = to.a->cols, rank = larger(1, smaller(k - 1, llround(to.parameter * (double)k)));
    double *values = must_alloc(k, sizeof *values);
    for (int64_t i = 0; i < rank; i++)
        values[i] = spaced_value(SPACING_EVEN, 0.75, i, rank);
    generate_spectrum(to.a, values, to.seed);
    free(values);
}

void fill_product(blank to)
{
    for (int64_t j = 0; j < to.a->cols; j++)
        for (int64_t i = 0; i < to.a->rows; i++)
            matrix_set(to.a, i, j, (double)((i + 1) * (j + 1)));
}

void fill_columns(blank to)
{
    const int64_t cols = (int64_t)ceil(to.parameter * (double)to.a->cols);
    const resla_matrix last = matrix_block(to.a, 0, to.a->cols - cols, to.a->rows, cols);
    generate_normal(&last, to.seed);
}

/* Each odd column is the one before, times the parameter. */
static void fill_pairs(blank to)
{
    fill_normal(to);
    for (int64_t j = 1; j < to.a->cols; j += 2) {
        const resla_matrix original = column(to, j - 1), copy = column(to, j);
        matrix_assign(&copy, &original, to.parameter);
    }
}

/* Equal terms make the rounding errors of a long sum add up instead of cancelling. */
static void fill_constant_column(blank to)
{
    const resla_matrix first = column(to, 0);
    fill_normal(to);
    matrix_assign(to.a, to.a, 0.1);
    matrix_fill(&first, 0.1);
}

/* Full rank, with every column constant but for one entry (Laeuchli, 1961). */
static void fill_laeuchli(blank to)
{
    matrix_fill(to.a, 0.1);
    for (int64_t j = 0; j < to.a->cols; j++)
        matrix_set(to.a, j, j, 0.1 + to.parameter * sqrt(eps(to)));
}

/* Nearly singular, yet column pivoting moves nothing and reveals nothing (Kahan, 1966). The slight shrinking
 * of later columns keeps rounding from breaking the ties. */
void fill_kahan(blank to)
{
    const double s = sin(to.parameter), c = cos(to.parameter);
    for (int64_t i = 0; i < to.a->cols; i++) {
        const double row = pow(s, (double)i);
        for (int64_t j = i; j < to.a->cols; j++)
            matrix_set(to.a, i, j, row * (i == j ? 1 : -c) * (1 - 25 * eps(to) * (double)j));
    }
}

/* The same triangle times a reflector, which spreads it over every row and keeps AhA. */
static void fill_spread_kahan(blank to)
{
    fill_kahan(to);
    for (int64_t j = 0; j < to.a->cols; j++) {
        double _Complex sum = 0;
        for (int64_t i = 0; i <= j; i++)
            sum += matrix_get(to.a, i, j);
        for (int64_t i = 0; i < to.a->rows; i++)
            matrix_set(to.a, i, j, matrix_get(to.a, i, j) - 2 * sum / (double)to.a->rows);
    }
}

/* Column sizes rise to one from eps to the power of the parameter. */
static void fill_scaled_columns(blank to)
{
    const int64_t n = to.a->cols;
    fill_normal(to);
    for (int64_t j = 0; j < n; j++) {
        const resla_matrix one = column(to, j);
        matrix_assign(&one, &one, spaced_value(SPACING_GEOMETRIC, pow(eps(to), to.parameter), n - 1 - j, n));
    }
}

static void fill_scaled_rows(blank to)
{
    const resla_matrix transposed = matrix_transposed(to.a);
    to.a = &transposed;
    fill_scaled_columns(to);
}

/* Bases are completed from their top k rows, so these two are its extremes. Both have about half rank. */
static void fill_top_rows(blank to)
{
    const resla_matrix top = matrix_block(to.a, 0, 0, (to.a->cols + 1) / 2, to.a->cols);
    generate_normal(&top, to.seed);
}

static void fill_zero_top_rows(blank to)
{
    const int64_t skipped = smaller(to.a->cols, to.a->rows / 2);
    const resla_matrix rest = matrix_block(to.a, skipped, 0, to.a->rows - skipped, to.a->cols);
    to.a = &rest;
    fill_pairs(to);
}

void fill_far(blank to)
{
    fill_normal(to);
    matrix_assign(to.a, to.a, pow(type_is_single(to.a->dtype) ? 1e25 : 1e200, to.parameter));
}

void fill_denormal(blank to)
{
    fill_normal(to);
    matrix_assign(to.a, to.a, to.parameter * type_min(to.a->dtype));
}

/* The largest value is just representable, and the Frobenius norm is not. */
static void fill_barely_finite(blank to)
{
    generate_spaced(to.a, SPACING_EVEN, 0.5, to.seed);
    matrix_assign(to.a, to.a, 0.9 * type_max(to.a->dtype));
}

void fill_late_giant(blank to)
{
    to.parameter = -1;
    fill_far(to);
    matrix_set(to.a, to.a->rows - 1, to.a->cols - 1, -type_max(to.a->dtype) / 4);
}

const family normal_family = {"normal", fill_normal, 0}, graded_family = {"graded", fill_graded, 0},
             ramp_family = {"ramp", fill_ramp, 0}, zero_family = {"zero", fill_constant, 0},
             ones_family = {"all ones", fill_constant, 1}, tenths_family = {"all 0.1", fill_constant, 0.1};

family_list mixed_families(void)
{
    static const family members[] = {{"normal", fill_normal, 0},
                                     {"graded", fill_graded, 0},
                                     {"rank k/2", fill_rank, 0.5},
                                     {"condition 1.5", fill_condition, 1.5},
                                     {"zero", fill_constant, 0}};
    return (family_list){members, COUNT(members)};
}

static void fill_ridge(blank to)
{
    for (int64_t j = 0; j < to.a->cols; j++)
        for (int64_t i = 0; i < to.a->rows; i++)
            matrix_set(to.a, i, j, to.parameter + (i == j));
}

const family ridge_family = {"0.1 plus the identity", fill_ridge, 0.1};

family_list hard_families(void)
{
    /* The low condition numbers lie on both sides of those at which a solver adds a pass. */
    static const family members[] = {
        {"condition 1.9", fill_condition, 1.9},
        {"condition 2.1", fill_condition, 2.1},
        {"condition 3.9", fill_condition, 3.9},
        {"condition 4.1", fill_condition, 4.1},
        {"condition 7.9", fill_condition, 7.9},
        {"condition 8.1", fill_condition, 8.1},
        {"condition 100", fill_condition, 100},
        {"condition 4e3", fill_condition, 4e3},
        {"condition 1e6", fill_condition, 1e6},
        {"condition 1e8", fill_condition, 1e8},
        {"condition 1e12", fill_condition, 1e12},
        {"condition 1e18", fill_condition, 1e18},
        {"rank 1", fill_rank, 0},
        {"rank k/2", fill_rank, 0.5},
        {"rank k-1", fill_rank, 1},
        {"equal values", fill_cluster, 0},
        {"values 10 eps apart", fill_cluster, 10},
        {"floor at sqrt(eps)", fill_floor_at_root_eps, 1},
        {"floor at 8 sqrt(eps)", fill_floor_at_root_eps, 8},
        {"floor at 4 eps", fill_floor_at_eps, 4},
        {"floor at 40 eps", fill_floor_at_eps, 40},
        {"duplicate columns", fill_pairs, 1},
        {"odd columns zero", fill_pairs, 0},
        {"first columns zero", fill_columns, 0.25},
        {"all 0.1", fill_constant, 0.1},
        {"a column of 0.1", fill_constant_column, 0},
        {"Laeuchli", fill_laeuchli, 10},
        {"ramp", fill_ramp, 0},
        {"Kahan", fill_kahan, 1.2},
        {"spread Kahan", fill_spread_kahan, 1.2},
        {"columns scaled to eps", fill_scaled_columns, 1},
        {"columns scaled to eps^5", fill_scaled_columns, 5},
        {"rows scaled to eps^5", fill_scaled_rows, 5},
        {"only top rows", fill_top_rows, 0},
        {"zero top rows", fill_zero_top_rows, 1},
        {"huge entries", fill_far, 1},
        {"tiny entries", fill_far, -1},
        {"denormal entries", fill_denormal, 0.125},
        {"deeply denormal entries", fill_denormal, 0x1p-12},
        {"barely finite", fill_barely_finite, 0},
        {"a giant last entry", fill_late_giant, 0},
    };
    _Static_assert(COUNT(members) == HARD_FAMILIES, "HARD_FAMILIES counts this table");
    return (family_list){members, COUNT(members)};
}

static void fill_lapack(blank to)
{
    const int index = (int)to.parameter;
    generate_lapack_type(to.a, (lapack_type)(index / SCALE_COUNT), (lapack_scale)(index % SCALE_COUNT),
                         to.seed);
}

family lapack_family(lapack_type type, lapack_scale scale)
{
    family kind = {.fill = fill_lapack, .parameter = type * SCALE_COUNT + scale};
    snprintf(kind.name, sizeof kind.name, "%s, %s", lapack_type_name(type), lapack_scale_name(scale));
    return kind;
}

family_list lapack_families(void)
{
    static family members[TYPE_COUNT * SCALE_COUNT];
    int count = 0;
    for (lapack_type type = 0; type < TYPE_COUNT; type++)
        for (lapack_scale scale = 0; scale < SCALE_COUNT; scale++)
            if (scale == SCALE_ONE || (type != TYPE_ZERO && type != TYPE_BIDIAGONAL))
                members[count++] = lapack_family(type, scale);
    return (family_list){members, count};
}
