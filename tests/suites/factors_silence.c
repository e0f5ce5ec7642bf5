/* What crosses the bus in eigh, its powers and QR, and their graphs. */
#include "tests/harness/factor_families.h"
#include "tests/harness/factor_routes.h"
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/harness/stream.h"
#include "tests/harness/trace.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

static void expect_silent_trace(const char *label)
{
    const resla_counts seen = end_trace();
    expect_counts(is_silent(seen), label, seen);
}

static void verify_silence(const factor_call *c, bool planned)
{
    REQUIRE_OK(resla_trace_begin(context));
    const resla_status status = planned ? factor_execute(c, NULL, 0) : factor_compute(c);
    expect_silent_trace(c->label);
    factor_verify_outcome(c, status);
}

static cudaGraphExec_t capture(const factor_call *c, cudaStream_t stream, bool planned)
{
    start_capture(stream);
    EXPECT_STATUS(c->label, planned ? factor_execute(c, NULL, 0) : factor_compute(c), RESLA_OK);
    return finish_capture(stream, c->label);
}

/* The graph is made on well-conditioned data, so a decision fixed at capture would be wrong for what follows.
 * Unless it is `planned`, the captured call is the context's first. */
static void verify_silence_and_replay(const factor_route *route, int64_t batch, family_list replayed,
                                      bool planned)
{
    problem first = route_problem_of(route, batch, only(families_for(route->spec.job).members)),
            later = route_problem_of(route, batch, replayed);
    cudaStream_t stream = enter_new_stream();
    factor_call c = factor_new(&first, route->spec);
    if (planned) {
        REQUIRE_OK(factor_plan(&c));
        verify_silence(&c, true);
    }
    cudaGraphExec_t graph = capture(&c, stream, planned);
    if (!planned) {
        factor_finish(&c, factor_compute(&c));
        factor_load(&c, &first);
        verify_silence(&c, false);
    }
    factor_load(&c, &later);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    factor_verify_outcome(&c, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    factor_free(&c);
    problem_free(&first);
    problem_free(&later);
    leave_stream(stream);
}

START_TEST(silent_and_replayed_on_new_data)
{
    const int round = _i / FACTOR_ROUTES;
    factor_route route = route_of(_i);
    route.spec.job = route_job(&route, round);
    const family_list all = families_for(route.spec.job);
    verify_silence_and_replay(&route, SCALED(4, 1), (family_list){all.members + 1, all.count - 1},
                              (_i + round) % 2);
}
END_TEST

/* Clusters, cooperative grids, and cuBLAS's larger kernels. */
static const factor_route large_routes[] = {
    {RESLA_F64, {300, 300}, {JOB_EIGH, .expected = "tridiagonal"}},
    {RESLA_F32, {1100, 1100}, {JOB_EIGH, .expected = "tridiagonal"}},
    {RESLA_C64, {260, 260}, {JOB_POWER, .expected = "tridiagonal", .power = {.exponent = -0.25}}},
    {RESLA_F32, {1700, 1030}, {JOB_QR, .expected = "householder"}},
    {RESLA_F32, {6000, 140}, {JOB_QR, .expected = "cholesky"}},
};

START_TEST(large_calls_are_silent_and_replayed)
{
    verify_silence_and_replay(&large_routes[_i], 1, only(&ones_family), _i % 2);
}
END_TEST

/* For the fused method, and for the tridiagonal one. */
static problem hermitian_problem(int i, family_list families)
{
    const int64_t n = i % 2 ? 150 : 16;
    return as_hermitian(problem_new(dtype_of(i + i / DTYPES), (shape){n, n}, 2, families));
}

/* A plan's first execution is traced, and a call is captured. */
START_TEST(a_hermitian_svd_is_silent_and_replayed)
{
    problem first = hermitian_problem(_i, only(&normal_family)),
            later = hermitian_problem(_i, signed_families());
    first.is_hermitian = later.is_hermitian = false; /* the references are singular values */
    cudaStream_t stream = enter_new_stream();
    call c = call_new(&first, (call_spec){0});
    const resla_matrix *a = &c.a.view, *u = &c.u.view, *s = &c.s.view, *vh = &c.vh.view;
    eigh_plan *plan = NULL;
    REQUIRE_OK(eigh_plan_create_svd(context, &plan, a, u, s, vh, NULL));
    REQUIRE_OK(resla_trace_begin(context));
    const resla_status status = eigh_plan_execute_svd(plan, a, u, s, vh, c.info.view.data, NULL, 0);
    expect_silent_trace(c.label);
    verify_outcome(&c, status);

    start_capture(stream);
    EXPECT_STATUS(c.label, eigh_svd(context, a, u, s, vh, c.info.view.data, NULL), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, c.label);
    call_load(&c, &later);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    verify_outcome(&c, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    eigh_plan_destroy(plan);
    call_free(&c);
    problem_free(&first);
    problem_free(&later);
    leave_stream(stream);
}
END_TEST

START_TEST(a_hermitian_inverse_is_silent_and_replayed)
{
    problem first = hermitian_problem(_i, only(positive_families().members)),
            later = hermitian_problem(_i, signed_families());
    cudaStream_t stream = enter_new_stream();
    linalg_call c = linalg_new(&first, (linalg_spec){PINV, .hermitian = true});
    svd_plan *plan = NULL;
    REQUIRE_OK(linalg_plan(&c, &plan));
    REQUIRE_OK(resla_trace_begin(context));
    const resla_status status = linalg_execute(&c, plan, NULL, 0);
    expect_silent_trace(c.label);
    linalg_verify(&c, status);

    start_capture(stream);
    EXPECT_STATUS(c.label, linalg_compute(&c), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, c.label);
    linalg_load(&c, &later);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    linalg_verify(&c, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    svd_plan_destroy(plan);
    linalg_free(&c);
    problem_free(&first);
    problem_free(&later);
    leave_stream(stream);
}
END_TEST

/* Each replay reports its own data's failure, and no earlier one. */
START_TEST(a_replay_reports_a_failure)
{
    const factor_route route = route_of(_i + FACTOR_ROUTES);
    problem good = route_problem(&route, 2), bad = route_problem(&route, 2);
    matrix_set(&bad.a, 1, 1, NAN);
    cudaStream_t stream = enter_new_stream();
    factor_call c = factor_new(&bad, route.spec);
    cudaGraphExec_t graph = capture(&c, stream, false);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    EXPECT_STATUS(c.label, resla_synchronize(context), RESLA_ERROR_NOT_FINITE);
    factor_fetch(&c);
    factor_verify_failed(&c, 0, RESLA_ERROR_NOT_FINITE);
    factor_load(&c, &good);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    factor_verify_outcome(&c, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    factor_free(&c);
    problem_free(&good);
    problem_free(&bad);
    leave_stream(stream);
}
END_TEST

static size_t workspace_for_one(const factor_route *route)
{
    factor_call one = factor_outline(route->dtype, route->size, 1, route->spec);
    REQUIRE_OK(factor_plan(&one));
    const size_t size = factor_plan_facts(&one).workspace_size;
    factor_free(&one);
    return size;
}

/* The limit holds half of the operands, beside the workspace for one matrix. */
START_TEST(host_data_crosses_once_in_chunks)
{
    factor_route route = route_of(_i + 3 * FACTOR_ROUTES);
    route.spec.on_host = HOST_ALL;
    route.spec.input = (arrangement)(_i % ARRANGEMENTS);
    route.spec.output = (arrangement)(_i % REVERSED);
    problem p =
        route_problem(&route, larger(SCALED(23, 9), SCALED(20000, 2000) / (route.size.m * route.size.n)));
    factor_call c = factor_new(&p, route.spec);
    const size_t up = matrix_bytes(&c.a.view),
                 down =
                     matrix_bytes(&c.basis.view) + matrix_bytes(&c.result.view) + matrix_bytes(&c.info.view),
                 limit = (up + down) / 2 + workspace_for_one(&route);
    limit_context(limit, 1 + _i % 2);
    const resla_counts before = context_counts();
    const resla_status status = factor_compute(&c);
    expect_traffic(before, up, down, c.label);
    factor_verify_outcome(&c, status);
    expect_peak_within(limit, c.label);
    factor_free(&c);
    problem_free(&p);
}
END_TEST

void add_factor_silence_tests(Suite *suite)
{
    add_test(suite, silent_and_replayed_on_new_data, FACTOR_ROUTES * SCALED(3, 1));
    add_test(suite, large_calls_are_silent_and_replayed, SCALED(COUNT(large_routes), 0));
    add_test(suite, a_hermitian_svd_is_silent_and_replayed, SCALED(2 * DTYPES, 2));
    add_test(suite, a_hermitian_inverse_is_silent_and_replayed, SCALED(2 * DTYPES, 2));
    add_test(suite, a_replay_reports_a_failure, SCALED(FACTOR_ROUTES, 2));
    add_test(suite, host_data_crosses_once_in_chunks, FACTOR_ROUTES);
}
