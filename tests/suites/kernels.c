/* Every route through the solvers, in every type, on shapes small enough for compute-sanitizer. */
#include "tests/harness/launches.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

/* No size is a multiple of a tile. Odd strides and partial jobs ride along with the small shapes. */
static const struct {
    shape size;
    int64_t batch;
    call_spec spec;
} routes[] = {
    {{3, 2}, 301, {.job = JOB_FULL}},
    {{12, 10}, 140, {.job = JOB_VALUES}},
    {{13, 7}, 5, {.job = JOB_VALUES, .input = REVERSED}},
    {{7, 13}, 5, {.job = JOB_FULL, .input = ROW_MAJOR, .output = ROW_MAJOR}},
    {{21, 19}, 5, {.job = JOB_LEADING, .on_host = HOST_ALL, .output = PADDED_ROWS}},
    {{15, 9}, 5, {.job = JOB_FULL_U}},
    {{15, 9}, 5, {.job = JOB_THIN_VH}},
    {{1100, 5}, 3, {.job = JOB_THIN}},
    {{70, 35}, 3, {.job = JOB_FULL}},
};

START_TEST(small_routes)
{
    problem p =
        problem_new(dtype_of(_i), routes[_i / DTYPES].size, routes[_i / DTYPES].batch, mixed_families());
    call_spec spec = routes[_i / DTYPES].spec;
    for (int i = 0; i < method_count(); i++) {
        spec.method = method_name(i);
        solve_and_verify(&p, spec);
    }
    problem_free(&p);
}
END_TEST

/* Only these reach the repeated Cholesky QR and the ends of the exponent range. */
START_TEST(hard_routes)
{
    problem p = problem_of(dtype_of(_i), (shape){23, 10}, hard_families());
    solve_and_verify(&p, (call_spec){.method = method_name(0)});
    problem_free(&p);
}
END_TEST

/* Few columns that are not zero select the wider kernels without paying for their sweeps. */
START_TEST(wide_kernels)
{
    const int64_t k = 1 + (64 << _i / DTYPES);
    const family sparse = {"few columns", fill_columns, (k > 200 ? 3.5 : 19.5) / (double)k};
    problem p = problem_of(dtype_of(_i), (shape){k + 2, k}, only(&sparse));
    const char *const widths[] = {"distributed_policy<[^;]*, 16, 8>", "distributed_policy<[^;]*, 16, 16>",
                                  "distributed_policy<[^;]*, 32, 16>"};
    solve_by(&p, (call_spec){.method = method_name(0), .job = k > 100 ? JOB_VALUES : JOB_THIN},
             (launches){.on_hopper = widths[_i / DTYPES]});
    problem_free(&p);
}
END_TEST

/* Under the small profile these fill the card, and so get the large register tiles and the tiled Jacobi
 * kernel. */
static const struct {
    shape size;
    int64_t rounds;
    const char *in_float;
} long_batches[] = {{{2, 2}, 20, "fused_per_thread_kernel<float, 2, 2, false>"},
                    {{4, 4}, 20, "fused_per_thread_kernel<float, 4, 4, false>"},
                    {{4, 13}, 10, "fused_per_thread_kernel<float, 4, 8, true>"},
                    {{27, 3}, 10, "fused_per_thread_kernel<float, 3, 8, true>"},
                    {{6, 5}, 40, "fused_per_thread_kernel<float, 6, 6, false>"},
                    {{8, 7}, 40, "fused_per_thread_kernel<float, 8, 8, false>"},
                    {{12, 11}, 30, "fused_tiled_kernel<float, 6, 6>"},
                    {{9, 10}, 40, "fused_tiled_kernel<float, 10, 10>"},
                    {{16, 15}, 20, "fused_tiled_kernel<float, 8, 8>"},
                    {{700, 3}, 1, "fused_tiled_kernel<float, 4, 4>"},
                    {{110, 41}, 1, "register_pstf2.*tiled_policy<float, false>"},
                    {{157, 58}, 1, "register_pstf2.*tiled_policy<float, true>"}};

START_TEST(long_routes)
{
    const family kinds[] = {graded_family, zero_family, ones_family, zero_family,
                            zero_family,   zero_family, zero_family};
    problem p = problem_repeated(dtype_of(_i), long_batches[_i / DTYPES].size,
                                 (family_list){kinds, COUNT(kinds)}, long_batches[_i / DTYPES].rounds);
    solve_by(&p, (call_spec){0},
             (launches){.under_small = p.a.dtype == RESLA_F32 ? long_batches[_i / DTYPES].in_float
                                                              : "fused_per_thread|fused_tiled|tiled_policy"});
    problem_free(&p);
}
END_TEST

/* There, each of these has two blocks. In single precision the eigensolver follows. */
START_TEST(shared_column_blocks)
{
    const family kinds[] = {graded_family, ones_family};
    problem p = problem_of(dtype_of(_i), (shape){70, 66}, (family_list){kinds, COUNT(kinds)});
    solve_by(&p, (call_spec){.method = method_name(0), .job = JOB_VALUES},
             (launches){.under_small = "tiled_policy[^;]* cluster 2;"});
    problem_free(&p);
}
END_TEST

/* Orthogonalising U multiplies it by a triangle of more than one tile. */
START_TEST(triangular_products)
{
    const family kind = {"condition 100", fill_condition, 100};
    problem p = problem_of(dtype_of(_i), (shape){93, 70}, only(&kind));
    solve_and_verify(&p, (call_spec){.method = method_name(0)});
    problem_free(&p);
}
END_TEST

/* Under the small profile, the first of these moves from a cluster to a block, and the rest begin on a grid
 * with columns in global memory: updated at each step, or a panel at a time. */
START_TEST(reduction_stages)
{
    const shape sizes[] = {{150, 130}, {3000, 20}, {1000, 70}, {2000, 67}, {2901, 66}};
    const char *const stages[] = {(REDUCED_BY_CLUSTER ".*" REDUCED_BY_BLOCK), REDUCED_BY_GRID,
                                  "labrd_kernel[^;]*, 2> grid", "labrd_kernel[^;]*, 4> grid",
                                  "labrd_kernel[^;]*, 8> grid"};
    problem p = problem_of(_i ? RESLA_C128 : RESLA_F32, sizes[_i], only(&graded_family));
    solve_by(&p, (call_spec){.method = on_gpu() ? "bidiagonal" : NULL},
             (launches){.under_small = stages[_i]});
    problem_free(&p);
}
END_TEST

/* Rows in two rounds or more, the first of them part full; and in double complex, far more rows than columns.
 */
START_TEST(reduction_in_registers)
{
    const shape sizes[] = {{134, 131}, {70, 67}, {66, 66}, {250, 35}};
    problem p = problem_of(dtype_of(_i), sizes[_i], only(&graded_family));
    solve_by(&p, (call_spec){.method = on_gpu() ? "bidiagonal" : NULL},
             (launches){.on_hopper = "register_gebrd_kernel[^;]* cluster 16;"});
    problem_free(&p);
}
END_TEST

/* Both heights, with sides that differ and sides that share a launch. */
START_TEST(fused_reflectors)
{
    const shape sizes[] = {{85, 85}, {82, 261}, {83, 81}};
    const call_spec specs[] = {{.output = ROW_MAJOR}, {.job = JOB_FULL}, {.job = JOB_LEADING}};
    const family kinds[] = {graded_family, ones_family};
    problem p = problem_of(RESLA_F32, sizes[_i], (family_list){kinds, COUNT(kinds)});
    call_spec spec = specs[_i];
    spec.method = on_gpu() ? "bidiagonal" : NULL;
    solve_by(&p, spec, (launches){.on_hopper = _i == 1 ? "larfb_fused_kernel<8>" : "larfb_fused_kernel<4>"});
    problem_free(&p);
}
END_TEST

/* Cholesky over three tiles, in several passes. Under the small profile, floats end in a split product. */
START_TEST(long_side_by_products)
{
    problem p = problem_of(dtype_of(_i), (shape){650, 131}, only(&graded_family));
    solve_by(&p, (call_spec){.method = on_gpu() ? "bidiagonal" : NULL, .job = JOB_THIN_U},
             (launches){.on_hopper = "potrf_kernel.*trsm_kernel",
                        .under_small = p.a.dtype == RESLA_F32 || p.a.dtype == RESLA_C64 ? "gemm_split_kernel"
                                                                                        : "trsm_kernel"});
    problem_free(&p);
}
END_TEST

/* The most reflectors that act one at a time, and the fewest that act in panels. Under the small profile
 * their products are split in single precision. */
START_TEST(short_and_blocked_reflectors)
{
    const int64_t side = 160 + (_i > 0);
    problem p = problem_of(_i < 2 ? RESLA_C64 : RESLA_F64, (shape){side, side}, only(&normal_family));
    solve_by(&p, (call_spec){.method = on_gpu() ? "bidiagonal" : NULL, .job = _i < 2 ? JOB_THIN : JOB_THIN_U},
             (launches){_i ? "larft_kernel" : "orm2r_kernel",
                        .under_small = _i == 1 ? "gemm_split_kernel" : NULL});
    problem_free(&p);
}
END_TEST

START_TEST(refined_and_gram_eigenvectors)
{
    problem p = problem_of(dtype_of(_i), _i % 2 ? (shape){14, 14} : (shape){60, 49}, only(&normal_family));
    solve_and_verify(&p, (call_spec){.method = !on_gpu() ? NULL : _i % 2 ? "refined" : "gram"});
    problem_free(&p);
}
END_TEST

START_TEST(failed_matrices)
{
    problem p = problem_new(dtype_of(_i), (shape){12, 5}, 2, only(&normal_family));
    matrix_set(&p.a, 3, 2, NAN);
    for (int i = 0; i < method_count(); i++) {
        call c = call_new(&p, (call_spec){.method = method_name(i), .job = JOB_FULL, .on_host = HOST_INFO});
        EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_NOT_FINITE);
        call_fetch(&c);
        verify_not_finite(&c, 0);
        verify_matrix(&c, 1);
        call_free(&c);
    }
    problem_free(&p);
}
END_TEST

void add_kernel_tests(Suite *suite)
{
    add_test(suite, small_routes, DTYPES * COUNT(routes));
    add_test(suite, hard_routes, DTYPES);
    add_test(suite, wide_kernels, 3 * DTYPES);
    add_test(suite, long_routes, DTYPES * COUNT(long_batches));
    add_test(suite, shared_column_blocks, DTYPES);
    add_test(suite, triangular_products, DTYPES);
    add_test(suite, reduction_stages, 5);
    add_test(suite, reduction_in_registers, DTYPES);
    add_test(suite, fused_reflectors, 3);
    add_test(suite, long_side_by_products, DTYPES);
    add_test(suite, short_and_blocked_reflectors, 3);
    add_test(suite, refined_and_gram_eigenvectors, DTYPES);
    add_test(suite, failed_matrices, DTYPES);
    add_factor_kernel_tests(suite);
    add_signal_kernel_tests(suite);
}
