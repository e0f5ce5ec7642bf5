/* The context's device memory: how much a batch takes, how it grows, whose it is, and giving it back. */
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/harness/signal_call.h"
#include "tests/harness/stream.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <math.h>

static size_t held(void)
{
    size_t bytes = 0;
    REQUIRE_OK(resla_get_memory(context, &bytes, NULL));
    return bytes;
}

/* No memory is needed to plan. */
START_TEST(any_batch_takes_about_a_gibibyte)
{
    enum { BATCH = 1000000, M = 125, N = 60 };
    const resla_matrix a = resla_colmajor(NULL, RESLA_F32, M, N, BATCH),
                       x = resla_colmajor(NULL, RESLA_F32, N, M, BATCH),
                       s = resla_colmajor(NULL, RESLA_F32, N, 1, BATCH);
    const resla_array signals = resla_array_rowmajor(NULL, RESLA_C64, 2, (int64_t[]){BATCH, 1000}),
                      filter = resla_array_rowmajor(NULL, RESLA_C64, 2, (int64_t[]){1, 200});
    svd_options options = method_options(NULL);
    conv_options padded;
    svd_plan *plans[4];
    conv_plan *filtering = NULL;
    limit_context(1 << 20, 1); /* or planning would borrow some, to rehearse in */
    conv_options_init(&padded);
    padded.method = "cufft";
    padded.flags = CONV_CALLER_WORKSPACE;
    options.flags = SVD_CALLER_WORKSPACE;
    REQUIRE_OK(svd_plan_create(context, &plans[0], &a, &a, &s, NULL, &options));
    REQUIRE_OK(svd_plan_create_filter(context, &plans[1], &a, &a, 2, SVD_REST, 0, &options));
    REQUIRE_OK(svd_plan_create_pinv(context, &plans[2], &a, &x, NULL, &options));
    REQUIRE_OK(svd_plan_create_pca(context, &plans[3], &a, NULL, NULL, &a, &s, NULL, &options));
    REQUIRE_OK(
        conv_plan_create(context, &filtering, &signals, &filter, &signals, 1, NULL, CONV_SAME, &padded));
    for (int i = 0; i <= COUNT(plans); i++) {
        const size_t size =
            i < COUNT(plans) ? svd_plan_workspace_size(plans[i]) : conv_plan_workspace_size(filtering);
        EXPECT(size <= 1 << 30 && size >= 1 << 28, "plan %d takes %zu bytes", i, size);
    }
}
END_TEST

/* Of thin factors, in elements. */
static double workspace_for(resla_dtype dtype, int64_t m, int64_t n)
{
    const resla_matrix a = resla_colmajor(NULL, dtype, m, n, 1), vh = resla_colmajor(NULL, dtype, n, n, 1),
                       s = resla_colmajor(NULL, resla_real_dtype(dtype), n, 1, 1);
    svd_options options = method_options(NULL);
    options.flags = SVD_CALLER_WORKSPACE;
    svd_plan *plan = NULL;
    REQUIRE_OK(svd_plan_create(context, &plan, &a, &a, &s, &vh, &options));
    const size_t size = svd_plan_workspace_size(plan);
    svd_plan_destroy(plan);
    return (double)size / (double)resla_dtype_size(dtype);
}

START_TEST(a_large_matrix_takes_a_few_times_itself)
{
    const int64_t aspects[] = {2, 7, 100};
    limit_context(1 << 20, 1);
    for (int64_t n = 1501; n < 5000; n += n / 11) {
        const double square = (double)(n * n), taken = workspace_for(dtype_of(_i), n, n);
        EXPECT(taken <= 5 * square, "a side of %d takes %.2f times its matrix", (int)n, taken / square);
        for (int a = 0; a < COUNT(aspects); a++) {
            const double thin = workspace_for(dtype_of(_i), aspects[a] * n, n) / square;
            EXPECT(thin <= 2 * (double)aspects[a] + 13, "%d times %d rows take %.1f squares", (int)aspects[a],
                   (int)n, thin);
        }
    }
}
END_TEST

START_TEST(a_long_batch_is_right_in_that)
{
    enum { BATCH = 60000 };
    problem p = problem_repeated(RESLA_F32, (shape){125, 60}, only(gapped_families().members), BATCH);
    linalg_call c = linalg_new(&p, (linalg_spec){.function = _i ? FILTER : PINV});
    linalg_verify(&c, linalg_compute(&c));
    expect_peak_within(1 << 30, c.label);
    linalg_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(growing_shapes_allocate_seldom)
{
    enum { FIRST = 300, STEP = SCALED(10, 50), LAST = 3100 };
    problem p = problem_of(RESLA_F64, (shape){LAST, SCALED(40, 12)}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "gram", .job = JOB_VALUES, .on_host = _i ? HOST_A : 0});
    const int64_t before = context_counts().allocations;
    for (c.a.view.rows = FIRST; c.a.view.rows < LAST; c.a.view.rows += STEP)
        REQUIRE_OK(call_compute(&c));
    verify_outcome(&c, call_compute(&c));
    const int64_t made = context_counts().allocations - before;
    EXPECT(made >= 2 && made <= 2 + log2((double)LAST / FIRST), "%lld allocations", (long long)made);
    call_free(&c);
    problem_free(&p);
}
END_TEST

/* The limit has room for the list's table or for the fit, but not for both. */
START_TEST(a_destroyed_plan_leaves_its_room)
{
    problem many = problem_repeated(RESLA_F32, (shape){1, 1}, only(&normal_family), 3000),
            one = problem_of(RESLA_F32, (shape){40, 30}, only(gapped_families().members));
    call listed = call_new(&many, (call_spec){.job = JOB_VALUES});
    linalg_call fit = linalg_new(&one, (linalg_spec){PINV, .on_host = _i});
    svd_plan *plan = NULL;
    limit_context(176 * 3000 + 20000, 1);
    REQUIRE_OK(svd_plan_create_list(context, &plan, 1, &listed.a.view, NULL, &listed.s.view, NULL, NULL));
    EXPECT_STATUS(fit.label, linalg_compute(&fit), RESLA_ERROR_MEMORY);
    svd_plan_destroy(plan);
    linalg_verify(&fit, linalg_compute(&fit));
    linalg_free(&fit);
    call_free(&listed);
    problem_free(&one);
    problem_free(&many);
}
END_TEST

START_TEST(chunks_grow_again_with_the_room)
{
    problem many = problem_repeated(RESLA_F32, (shape){1, 1}, only(&normal_family), 3000),
            batch = problem_repeated(RESLA_F32, (shape){12, 9}, gapped_families(), 20);
    call listed = call_new(&many, (call_spec){.job = JOB_VALUES});
    linalg_call fit = linalg_new(&batch, (linalg_spec){.function = PINV});
    svd_plan *plan = NULL;
    limit_context(176 * 3000 + 50000, 1);
    REQUIRE_OK(svd_plan_create_list(context, &plan, 1, &listed.a.view, NULL, &listed.s.view, NULL, NULL));
    linalg_verify(&fit, linalg_compute(&fit));
    svd_plan_destroy(plan);
    linalg_verify(&fit, linalg_compute(&fit));
    EXPECT(held() > 200000, "the fit still has only %zu bytes", held());
    linalg_free(&fit);
    call_free(&listed);
    problem_free(&batch);
    problem_free(&many);
}
END_TEST

START_TEST(trimming_leaves_what_plans_and_graphs_need)
{
    cudaStream_t stream = enter_new_stream();
    problem small = problem_of(RESLA_F64, (shape){300, 20}, only(&normal_family)),
            large = problem_of(RESLA_F64, (shape){900, 20}, mixed_families());
    call planned = call_new(&small, (call_spec){.method = "gram"}),
         cached = call_new(&large, (call_spec){.method = "gram"});
    verify_outcome(&cached, call_compute(&cached));
    const size_t arena = held();
    svd_plan *plan = call_plan(&planned);
    start_capture(stream);
    EXPECT_STATUS("in a capture", resla_trim(context), RESLA_ERROR_CAPTURE);
    REQUIRE_OK(call_compute(&cached));
    cudaGraphExec_t graph = finish_capture(stream, cached.label);
    REQUIRE_OK(resla_trim(context));
    EXPECT(held() == arena + svd_plan_workspace_size(plan), "%zu bytes are left of twice %zu", held(), arena);

    const int64_t before = context_counts().allocations;
    verify_outcome(&planned, call_execute(&planned, plan, NULL, 0));
    EXPECT(context_counts().allocations == before, "the plan lost its workspace");
    call_load(&cached, &large);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    verify_outcome(&cached, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    svd_plan_destroy(plan);
    for (int tries = 0; held() > 0 && tries < 100000;
         tries++) /* CUDA tells of a graph's end on another thread */
        REQUIRE_OK(resla_trim(context));
    EXPECT(held() == 0, "%zu bytes are left", held());
    call_load(&cached, &large);
    verify_outcome(&cached, call_compute(&cached));
    call_free(&planned);
    call_free(&cached);
    problem_free(&small);
    problem_free(&large);
    leave_stream(stream);
}
END_TEST

/* Hands out dirty memory, and checks what it is told. */
typedef struct pool {
    cudaStream_t stream; /* the context's */
    size_t in_use, most, offset;
    int64_t given, on_its_stream;
} pool;

static void *pool_allocate(size_t bytes, int32_t device, void *stream, void *user)
{
    pool *own = user;
    char *memory = NULL;
    int current = -1;
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusActive;
    REQUIRE_CUDA(cudaGetDevice(&current));
    REQUIRE_CUDA(cudaStreamIsCapturing(stream, &capture));
    EXPECT(device == current && capture == cudaStreamCaptureStatusNone, "device %d, capture %d", device,
           capture);
    if (own->most && own->in_use + bytes > own->most)
        return NULL;
    REQUIRE_CUDA(cudaMalloc((void **)&memory, bytes + own->offset));
    REQUIRE_CUDA(cudaMemsetAsync(memory, 0xff, bytes, stream));
    own->in_use += bytes;
    own->given++;
    own->on_its_stream += stream == own->stream;
    return memory + own->offset;
}

static void pool_free(void *memory, size_t bytes, int32_t device, void *user)
{
    pool *own = user;
    (void)device;
    own->in_use -= bytes;
    REQUIRE_CUDA(cudaFree((char *)memory - own->offset));
}

static void use_pool(pool *own, size_t limit, int device_count)
{
    resla_options options = limited_options(limit, device_count);
    options.allocator = (resla_allocator){pool_allocate, pool_free, own};
    renew_context(&options);
}

static void expect_all_from(const pool *own, int64_t before)
{
    EXPECT(own->given > 0 &&
               own->given == context_counts().allocations + context_counts().planning_allocations - before &&
               own->in_use == held(),
           "the pool gave %lld blocks and has %zu bytes out, and the context holds %zu",
           (long long)own->given, own->in_use, held());
}

/* A batch, one long matrix on two cards, a list's table, a prepared filter and a graph. */
START_TEST(all_workspace_comes_from_the_allocator)
{
    static pool own;
    problem p = problem_of(RESLA_F64, (shape){_i == 1 ? 3000 : 300, 12}, mixed_families());
    call c = call_new(&p, (call_spec){.method = _i == 1 ? NULL : "gram", .on_host = _i == 1 ? HOST_ALL : 0});
    signal_call filter = signal_new(
        RESLA_F32,
        (signal_spec){.shape = SHAPE(2, 600), .filter = SHAPE(1, 90), .mode = CONV_SAME, .method = "cufft"});
    svd_plan *plan = NULL;
    cudaGraphExec_t graph = NULL;
    own = (pool){0};
    use_pool(&own, _i == 1 ? 400000 : RESLA_FREE_MEMORY, _i == 1 ? 2 : 1);
    own.stream = enter_new_stream();
    const int64_t before = context_counts().allocations;
    if (_i < 2) {
        verify_outcome(&c, call_compute(&c));
    } else if (_i == 2) {
        REQUIRE_OK(
            svd_plan_create_list(context, &plan, 1, &c.a.view, &c.u.view, &c.s.view, &c.vh.view, NULL));
        verify_outcome(&c, svd_plan_execute_list(plan, c.info.view.data, NULL, 0));
    } else if (_i == 3) {
        REQUIRE_OK(signal_plan(&filter));
        signal_verify(&filter, signal_execute(&filter, NULL, 0));
    } else {
        start_capture(own.stream);
        REQUIRE_OK(call_compute(&c));
        graph = finish_capture(own.stream, c.label);
        REQUIRE_CUDA(cudaGraphLaunch(graph, own.stream));
        verify_outcome(&c, RESLA_OK);
    }
    expect_all_from(&own, before);
    EXPECT(_i == 4   ? own.on_its_stream == 0
           : _i == 1 ? own.on_its_stream > 0
                     : own.on_its_stream == own.given,
           "%lld of %lld blocks were for the context's stream", (long long)own.on_its_stream,
           (long long)own.given);
    if (graph)
        REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    svd_plan_destroy(plan);
    signal_free(&filter);
    for (int tries = 0; own.in_use > 0 && tries < 100000; tries++)
        REQUIRE_OK(resla_trim(context));
    EXPECT(own.in_use == 0, "%zu bytes did not come back", own.in_use);
    leave_stream(own.stream);
    call_free(&c);
    problem_free(&p);
}
END_TEST

static void expect_idle_and_free(void *memory, size_t bytes, int32_t device, void *user)
{
    EXPECT(cudaStreamQuery(((pool *)user)->stream) == cudaSuccess,
           "memory came back while its stream was busy");
    pool_free(memory, bytes, device, user);
}

/* By growing, by trimming and by the end of the context. */
START_TEST(memory_comes_back_only_when_it_is_idle)
{
    static pool own;
    problem p = problem_of(RESLA_F64, (shape){3000, 12}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "gram", .job = JOB_VALUES});
    resla_options options = tested_options();
    own = (pool){0};
    options.allocator = (resla_allocator){pool_allocate, expect_idle_and_free, &own};
    renew_context(&options);
    own.stream = enter_new_stream();
    c.a.view.rows = 100;
    REQUIRE_OK(call_compute(&c));
    stall_stream(own.stream, false);
    REQUIRE_OK(call_compute(&c));
    const size_t first = own.in_use;
    c.a.view.rows = p.a.rows;
    if (_i < 2)
        REQUIRE_OK(_i ? resla_trim(context) : call_compute(&c));
    else
        renew_context(NULL);
    EXPECT(_i ? own.in_use == 0 : own.in_use == held() && own.in_use > first, "%zu bytes after %zu",
           own.in_use, first);
    release_stream();
    renew_context(NULL);
    leave_stream(own.stream);
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_failing_allocator_leaves_the_context_usable)
{
    static pool own;
    problem p = problem_of(RESLA_F64, (shape){300, 20}, mixed_families());
    call c = call_new(&p, (call_spec){.method = "gram", .on_host = _i ? HOST_ALL : 0});
    own = (pool){.most = 1000};
    use_pool(&own, RESLA_FREE_MEMORY, 1);
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_MEMORY);
    EXPECT_TEXT(resla_last_error(context), "options.allocator");
    own = (pool){.offset = 16};
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_ARGUMENT);
    EXPECT_TEXT(resla_last_error(context), "aligned to 256");
    call_fetch(&c);
    EXPECT(call_outputs_are_untouched(&c) && own.in_use == 0, "%s: a refused call wrote, or kept memory",
           c.label);
    own = (pool){0};
    verify_outcome(&c, call_compute(&c));
    call_free(&c);
    problem_free(&p);
}
END_TEST

typedef struct loan {
    char *memory;
    size_t size, asked;
    int calls;
} loan;

static void *lend(size_t bytes, void *user)
{
    loan *own = user;
    own->asked = bytes;
    own->calls++;
    return bytes <= own->size ? own->memory : NULL;
}

/* At once, in chunks under a limit, and in a graph. */
START_TEST(calls_borrow_their_workspace)
{
    enum { LENT = 4 << 20, LIMIT = 100000 };
    problem p = problem_repeated(RESLA_F64, (shape){300, 12}, only(&graded_family), 8);
    call c = call_new(&p, (call_spec){.method = "gram"});
    loan own = {.size = LENT};
    size_t peak = 0;
    limit_context(_i == 1 ? LIMIT : RESLA_FREE_MEMORY, 1);
    REQUIRE_CUDA(cudaMalloc((void **)&own.memory, LENT));
    REQUIRE_OK(resla_set_workspace_callback(context, lend, &own));
    cudaStream_t stream = enter_new_stream();
    const int64_t before = context_counts().allocations;
    if (_i == 2) {
        start_capture(stream);
        REQUIRE_OK(call_compute(&c));
        cudaGraphExec_t graph = finish_capture(stream, c.label);
        REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
        verify_outcome(&c, RESLA_OK);
        REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    } else {
        verify_outcome(&c, call_compute(&c));
    }
    REQUIRE_OK(resla_get_memory(context, NULL, &peak));
    EXPECT(own.calls == 1 && held() == 0 && peak == own.asked && context_counts().allocations == before &&
               (_i == 1) == (own.asked <= LIMIT),
           "%d loans of %zu bytes, with %zu held and a peak of %zu", own.calls, own.asked, held(), peak);
    leave_stream(stream);
    REQUIRE_CUDA(cudaFree(own.memory));
    call_free(&c);
    problem_free(&p);
}
END_TEST

START_TEST(a_failing_lender_leaves_the_context_usable)
{
    problem p = problem_of(RESLA_F64, (shape){300, 20}, only(&normal_family));
    call c = call_new(&p, (call_spec){.method = "gram"}),
         staged = call_new(&p, (call_spec){.method = "gram", .on_host = HOST_ALL});
    loan own = {0};
    REQUIRE_OK(resla_set_workspace_callback(context, lend, &own));
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_MEMORY);
    own = (loan){(char *)c.a.view.data + 16, .size = SIZE_MAX};
    EXPECT_STATUS(c.label, call_compute(&c), RESLA_ERROR_ARGUMENT);
    EXPECT_TEXT(resla_last_error(context), "workspace callback");
    call_fetch(&c);
    EXPECT(call_outputs_are_untouched(&c), "%s: a refused call wrote", c.label);
    verify_outcome(&staged, call_compute(&staged));
    REQUIRE_OK(resla_set_workspace_callback(context, NULL, NULL));
    verify_outcome(&c, call_compute(&c));
    EXPECT(own.calls == 1, "the callback was asked %d times", own.calls);
    call_free(&staged);
    call_free(&c);
    problem_free(&p);
}
END_TEST

void add_workspace_tests(Suite *suite)
{
    add_test(suite, a_large_matrix_takes_a_few_times_itself, DTYPES);
    add_test(suite, any_batch_takes_about_a_gibibyte, 1);
    add_tagged_test(suite, a_long_batch_is_right_in_that, SCALED(2, 0), "long");
    add_test(suite, growing_shapes_allocate_seldom, 2);
    add_test(suite, a_destroyed_plan_leaves_its_room, 2);
    add_test(suite, chunks_grow_again_with_the_room, 1);
    add_test(suite, trimming_leaves_what_plans_and_graphs_need, 1);
    add_test(suite, all_workspace_comes_from_the_allocator, 5);
    add_test(suite, memory_comes_back_only_when_it_is_idle, 3);
    add_test(suite, a_failing_allocator_leaves_the_context_usable, 2);
    add_test(suite, calls_borrow_their_workspace, 3);
    add_test(suite, a_failing_lender_leaves_the_context_usable, 1);
}
