/* Calls that succeed. */
#include "tests/harness/truncated.h"
#include "tests/harness/verify.h"
#include "tests/mpi/split.h"
#include "tests/mpi/spy.h"

#include <complex.h>
#include <math.h>

static void split_and_verify(const problem *p, call_spec spec, split how)
{
    call c = call_new(p, spec);
    if (split_solve(&c, how, RESLA_OK) && is_my_turn())
        verify(&c);
    call_free(&c);
}

static void solve_family(resla_dtype dtype, shape size, const family *kind, call_spec spec, split how)
{
    problem p = problem_of(dtype, size, only(kind));
    split_and_verify(&p, spec, how);
    problem_free(&p);
}

START_TEST(any_shape_can_be_split_in_any_way)
{
    static const shape shapes[] = {{200, 12}, {13, 12}, {12, 12}, {7, 30}, {1, 1},
                                   {9, 1},    {1, 9},   {0, 4},   {5, 0}};
    for (int i = 0; i < COUNT(shapes); i++)
        for (split how = EVENLY; how < SPLITS; how++)
            solve_family(dtype_of(_i), shapes[i], &normal_family, (call_spec){0}, how);
}
END_TEST

START_TEST(hard_inputs_keep_the_error_bounds)
{
    const family_list lists[] = {hard_families(), lapack_families(), mixed_families()};
    for (int list = 0; list < COUNT(lists); list++)
        for (int i = 0; i < lists[list].count; i++) {
            const shape size = i % 3 == 2 ? (shape){14, 40} : (shape){150, 24};
            solve_family(dtype_of(_i), size, &lists[list].members[i], (call_spec){0},
                         i % 2 ? TWO_ROWS_EACH : EVENLY);
        }
}
END_TEST

START_TEST(ranks_may_hold_rows_of_any_scale)
{
    const resla_dtype dtype = dtype_of(_i);
    const double scales[] = {type_min(dtype) / 64, 0, type_max(dtype) / 1024, 1};
    for (int shift = 0; shift < COUNT(scales); shift++) {
        problem p = problem_of(dtype, (shape){(int64_t)20 * ranks, 6}, only(&normal_family));
        for (int r = 0; r < ranks; r++) {
            const resla_matrix rows = matrix_block(&p.a, (int64_t)20 * r, 0, 20, 6);
            matrix_assign(&rows, &rows, scales[(r + shift) % COUNT(scales)]);
        }
        split_and_verify(&p, (call_spec){0}, EVENLY);
        problem_free(&p);
    }
}
END_TEST

START_TEST(factors_can_be_skipped_or_cut_short)
{
    static const call_spec specs[] = {{.job = JOB_VALUES},       {.job = JOB_THIN_U},
                                      {.job = JOB_THIN_VH},      {.job = JOB_THIN_U_FULL_VH},
                                      {.job = JOB_LEADING},      {.job = JOB_LEADING_VALUES},
                                      {.job = JOB_LEADING_U},    {.job = JOB_LEADING_VH},
                                      {.triplets = NO_TRIPLETS}, {.without_info = true}};
    for (int i = 0; i < COUNT(specs); i++) {
        solve_family(dtype_of(_i), (shape){60, 10}, &graded_family, specs[i], EVENLY);
        solve_family(dtype_of(_i), (shape){9, 21}, &normal_family, specs[i], TWO_ROWS_EACH);
    }
}
END_TEST

START_TEST(operands_may_have_any_strides_in_either_memory)
{
    static const unsigned places[] = {0, HOST_ALL, HOST_A | HOST_S, HOST_U | HOST_VH | HOST_INFO};
    for (arrangement how = COLUMN_MAJOR; how < ARRANGEMENTS; how++)
        for (int i = 0; i < COUNT(places); i++) {
            const call_spec spec = {.on_host = places[i], .input = how, .output = (how + i) % REVERSED};
            solve_family(dtype_of(_i), (shape){50, 7}, &normal_family, spec, EVENLY);
        }
}
END_TEST

START_TEST(truncation_applies_to_the_whole_matrix)
{
    problem p = problem_of(dtype_of(_i), (shape){80, 12}, only(&graded_family));
    matrix_assign(&p.a, &p.a, 0x1p-5);
    const call_spec spec = {.job = _i < DTYPES ? JOB_THIN : JOB_LEADING};
    call whole = call_new(&p, spec), cut = call_new(&p, spec);
    const bool solved = split_solve(&whole, EVENLY, RESLA_OK);
    for (int i = 0; solved && i < SAMPLE_RULES; i++) {
        set_sample_rules(&cut.options, i);
        if (split_solve(&cut, EVENLY, RESLA_OK))
            verify_truncated(&cut, &whole);
    }
    call_free(&whole);
    call_free(&cut);
    problem_free(&p);
}
END_TEST

/* No one rank's rows overflow. */
START_TEST(an_overflowing_value_is_reported_with_its_vectors)
{
    problem p = problem_of(dtype_of(_i), (shape){16, 1}, only(&zero_family));
    matrix_fill(&p.a, 0.3 * type_max(p.a.dtype));
    call c = call_new(&p, (call_spec){0});
    if (split_solve(&c, EVENLY, RESLA_ERROR_OVERFLOW)) {
        EXPECT_TEXT(resla_last_error(context), "overflows");
        EXPECT(call_info(&c, 0)->code == RESLA_ERROR_OVERFLOW, "info lacks the code");
        EXPECT(isinf(creal(matrix_get(&c.s.mirror, 0, 0))), "s is finite");
        for (int i = 0; i < 16; i++)
            EXPECT(cabs(matrix_get(&c.u.mirror, i, 0) - 0.25) <= 8 * type_eps(p.a.dtype), "u[%d] is wrong",
                   i);
    }
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* The host back end ignores the limit. */
START_TEST(rows_stream_through_a_small_memory_limit)
{
    enum { LIMIT = 2 << 20, COLS = 16 };
    const resla_dtype dtype = dtype_of(_i);
    resla_options options = tested_options();
    options.memory_limit = LIMIT;
    renew_context(&options);
    const int64_t rows =
        on_gpu() ? (int64_t)ranks * 3 * LIMIT / COLS / (int64_t)resla_dtype_size(dtype) : 5000;
    const call_spec spec = {.on_host = _i < DTYPES ? HOST_ALL : 0,
                            .input = _i % 2 ? ROW_MAJOR : COLUMN_MAJOR};
    solve_family(dtype, (shape){rows + 1, COLS}, &graded_family, spec, EVENLY);
    size_t peak = 0;
    EXPECT(resla_get_memory(context, NULL, &peak) == RESLA_OK && peak <= LIMIT && (peak > 0) == on_gpu(),
           "the peak is %zu bytes", peak);
}
END_TEST

/* What docs/mpi.md calls r. */
static int64_t triangle_rows(shape size, int top)
{
    int64_t rows = 0;
    for (int r = top; r < ranks; r++) {
        int above = r;
        while (above > top)
            above = (above - 1) / 2;
        rows += above == top ? first_row(EVENLY, size.m, r + 1) - first_row(EVENLY, size.m, r) : 0;
    }
    return smaller(rows, size.n);
}

static traffic documented_traffic(const call *c, shape size)
{
    const int64_t element = (int64_t)resla_dtype_size(c->a.view.dtype), p = c->u.view.cols;
    traffic t = {.collective = (int64_t)(matrix_bytes(&c->s.view) + matrix_bytes(&c->vh.view)) + 152};
    for (int lower = 1; lower < ranks; lower++) {
        const int64_t r = triangle_rows(size, lower);
        const int64_t up = 8 + (r * size.n - r * (r - 1) / 2) * element, down = r * p * element;
        const bool is_own = lower == rank, is_child = (lower - 1) / 2 == rank;
        t.sent += is_own * up + is_child * down;
        t.received += is_own * down + is_child * up;
    }
    return t;
}

START_TEST(the_bytes_are_as_documented)
{
    static const struct {
        shape size;
        job job;
    } cases[] = {{{900, 10}, JOB_THIN},
                 {{22, 10}, JOB_LEADING},
                 {{900, 10}, JOB_VALUES},
                 {{8, 40000}, JOB_THIN}}; /* whose messages go in pieces */
    problem p = problem_of(RESLA_C128, cases[_i].size, only(&normal_family));
    call c = call_new(&p, (call_spec){.job = cases[_i].job});
    const part mine = part_of(&c, EVENLY);
    spied_bytes = (traffic){0};
    EXPECT_STATUS(c.label, part_compute(&mine), RESLA_OK);
    const traffic found = spied_bytes, wanted = documented_traffic(&c, cases[_i].size);
    EXPECT(memcmp(&found, &wanted, sizeof found) == 0,
           "rank %d: %lld, %lld and %lld bytes, not %lld, %lld and %lld", rank, (long long)found.sent,
           (long long)found.received, (long long)found.collective, (long long)wanted.sent,
           (long long)wanted.received, (long long)wanted.collective);
    collect(&c, EVENLY);
    if (is_my_turn())
        verify(&c);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_pending_receive_gets_only_the_callers_message)
{
    int heard = -1;
    MPI_Request pending = MPI_REQUEST_NULL;
    MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
    solve_family(RESLA_F64, (shape){40, 5}, &normal_family, (call_spec){0}, EVENLY);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    EXPECT(heard == (rank + ranks - 1) % ranks, "rank %d heard %d", rank, heard);
}
END_TEST

START_TEST(another_communicator_has_a_matrix_of_its_own)
{
    problem p = problem_of(RESLA_F64, (shape){30 + rank, 4 + rank}, only(&normal_family));
    call c = call_new(&p, (call_spec){0});
    verify_outcome(&c, svd_compute_mpi(context, MPI_COMM_SELF, &c.a.view, &c.u.view, &c.s.view, &c.vh.view,
                                       c.info.view.data, NULL));
    call_free(&c);
    problem_free(&p);
}
END_TEST

static int expect_rise(double done, void *user)
{
    double *last = user;
    EXPECT(done >= *last && *last < 1, "progress went from %g to %g", *last, done);
    *last = done;
    return 0;
}

START_TEST(progress_rises_to_one_once_on_every_rank)
{
    double last = 0;
    REQUIRE_OK(resla_set_progress_callback(context, expect_rise, &last));
    solve_family(RESLA_F32, (shape){300, 9}, &normal_family, (call_spec){.on_host = HOST_ALL}, EVENLY);
    EXPECT(last == 1, "progress ended at %g", last);
}
END_TEST

START_TEST(a_rank_on_the_host_can_join_the_others)
{
    resla_options options = tested_options();
    if (rank % 2 == _i)
        options.backend = RESLA_BACKEND_HOST;
    renew_context(&options);
    solve_family(RESLA_C64, (shape){500, 20}, &graded_family, (call_spec){0}, EVENLY);
}
END_TEST

void add_result_tests(Suite *suite)
{
    add_test(suite, any_shape_can_be_split_in_any_way, DTYPES);
    add_test(suite, hard_inputs_keep_the_error_bounds, DTYPES);
    add_test(suite, ranks_may_hold_rows_of_any_scale, DTYPES);
    add_test(suite, factors_can_be_skipped_or_cut_short, DTYPES);
    add_test(suite, operands_may_have_any_strides_in_either_memory, DTYPES);
    add_test(suite, truncation_applies_to_the_whole_matrix, 2 * DTYPES);
    add_test(suite, an_overflowing_value_is_reported_with_its_vectors, DTYPES);
    add_test(suite, rows_stream_through_a_small_memory_limit, 2 * DTYPES);
    add_test(suite, the_bytes_are_as_documented, 4);
    add_test(suite, a_pending_receive_gets_only_the_callers_message, 1);
    add_test(suite, another_communicator_has_a_matrix_of_its_own, 1);
    add_test(suite, progress_rises_to_one_once_on_every_rank, 1);
    if (on_gpu())
        add_test(suite, a_rank_on_the_host_can_join_the_others, 2);
}
