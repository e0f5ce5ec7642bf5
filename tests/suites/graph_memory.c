/* What a capture uses belongs to its graph, and lives as long. */
#include "tests/harness/limits.h"
#include "tests/harness/linalg_call.h"
#include "tests/harness/signal_routes.h"
#include "tests/harness/stream.h"
#include "tests/harness/verify.h"
#include "tests/suites/suites.h"

#include <time.h>

/* A call of each kind that needs workspace. */
typedef enum work_kind { SQUARE, TALL, FIT, TURN, CONVOLUTION, WORK_KINDS } work_kind;

typedef struct work {
    work_kind kind;
    problem input;
    call svd;
    linalg_call fit;
    signal_call signal;
    cudaStream_t stream;
    cudaGraphExec_t graph;
} work;

static resla_status work_compute(const work *w)
{
    return w->kind == CONVOLUTION ? signal_compute(&w->signal)
           : w->fit.problem       ? linalg_compute(&w->fit)
                                  : call_compute(&w->svd);
}

/* Leaves the outputs cleared. */
static void work_verify(work *w, resla_status status)
{
    if (w->kind == CONVOLUTION) {
        signal_verify(&w->signal, status);
    } else if (w->fit.problem) {
        linalg_verify(&w->fit, status);
        linalg_load(&w->fit, &w->input);
    } else {
        verify_outcome(&w->svd, status);
        call_load(&w->svd, &w->input);
    }
}

/* On a stream of its own, where `context` is left. It has run once. */
static void work_start(work *w, work_kind kind, int variant)
{
    *w = (work){kind, .stream = enter_new_stream()};
    if (kind == CONVOLUTION) {
        w->signal = signal_new(RESLA_F32, (signal_spec){.shape = SHAPE(2, 6000),
                                                        .filter = SHAPE(1, 700),
                                                        .mode = CONV_SAME,
                                                        .method = "cufft"});
        signal_load_random(&w->signal, 1 + (uint64_t)variant);
    } else {
        const int64_t length = SCALED(3000, 300) + variant, side = SCALED(300, 70) + variant;
        const shape size =
            kind == TALL || kind == FIT ? (shape){length, SCALED(60, 20)} : (shape){side, side};
        w->input = problem_of(RESLA_F64, size, only(&normal_family));
        if (kind == FIT || kind == TURN)
            w->fit = linalg_new(&w->input, (linalg_spec){.function = kind == FIT ? LSTSQ : ROTATION});
        else
            w->svd = call_new(&w->input, (call_spec){0});
    }
    work_verify(w, work_compute(w));
}

static void work_capture(work *w, int calls)
{
    REQUIRE_OK(resla_set_stream(context, w->stream));
    start_capture(w->stream);
    for (int i = 0; i < calls; i++)
        EXPECT_STATUS("capturing", work_compute(w), RESLA_OK);
    w->graph = finish_capture(w->stream, "capturing");
}

static void work_replay(work *w)
{
    REQUIRE_CUDA(cudaGraphLaunch(w->graph, w->stream));
    REQUIRE_CUDA(cudaStreamSynchronize(w->stream));
    work_verify(w, RESLA_OK);
}

static void work_drop_graph(work *w)
{
    if (w->graph)
        REQUIRE_CUDA(cudaGraphExecDestroy(w->graph));
    w->graph = NULL;
}

static void work_free(work *w)
{
    work_drop_graph(w);
    leave_stream(w->stream);
    if (w->kind == CONVOLUTION) {
        signal_free(&w->signal);
        return;
    }
    if (w->fit.problem)
        linalg_free(&w->fit);
    else
        call_free(&w->svd);
    problem_free(&w->input);
}

static size_t memory_held(void)
{
    size_t held = 0;
    REQUIRE_OK(resla_get_memory(context, &held, NULL));
    return held;
}

/* Two graphs and plain calls, on three streams that start together. */
START_TEST(graphs_and_calls_run_at_once)
{
    enum { ROUNDS = SCALED(30, 2) };
    work w[3];
    cudaEvent_t start = NULL;
    for (int i = 0; i < COUNT(w); i++)
        work_start(&w[i], _i, i);
    work_capture(&w[0], 1);
    work_capture(&w[1], 1);
    REQUIRE_OK(resla_set_stream(context, w[2].stream));
    REQUIRE_CUDA(cudaEventCreate(&start));
    stall_stream(w[2].stream, false);
    REQUIRE_CUDA(cudaEventRecord(start, w[2].stream));
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2; i++) {
            REQUIRE_CUDA(cudaStreamWaitEvent(w[i].stream, start, 0));
            REQUIRE_CUDA(cudaGraphLaunch(w[i].graph, w[i].stream));
        }
        REQUIRE_OK(work_compute(&w[2]));
    }
    REQUIRE_CUDA(cudaEventDestroy(start));
    for (int i = 0; i < COUNT(w); i++) {
        REQUIRE_CUDA(cudaStreamSynchronize(w[i].stream));
        work_verify(&w[i], RESLA_OK);
        work_free(&w[i]);
    }
}
END_TEST

/* If the graph's memory were freed, the allocations made next would be likely to take its place. */
START_TEST(a_graph_outlives_its_context)
{
    work w;
    work_start(&w, _i, 0);
    const int64_t floats = (int64_t)(memory_held() / sizeof(float));
    work_capture(&w, 1);
    const resla_options options = tested_options();
    renew_context(&options);
    operand bystanders[4];
    for (int i = 0; i < COUNT(bystanders); i++)
        bystanders[i] =
            operand_new(resla_colmajor(NULL, RESLA_F32, floats, 1, 1), COLUMN_MAJOR, true, INPUT_FILL);
    work_replay(&w);
    for (int i = 0; i < COUNT(bystanders); i++) {
        operand_download(&bystanders[i]);
        EXPECT(operand_is_untouched(&bystanders[i]), "the replay wrote to freed memory");
        operand_free(&bystanders[i]);
    }
    work_free(&w);
}
END_TEST

START_TEST(a_graph_outlives_its_plan)
{
    signal_call c = route_new(_i, 0);
    REQUIRE_OK(signal_plan(&c));
    cudaStream_t stream = enter_new_stream();
    start_capture(stream);
    EXPECT_STATUS(c.label, signal_execute(&c, NULL, 0), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, c.label);
    const size_t held = memory_held();
    fft_plan_destroy(c.transform);
    conv_plan_destroy(c.convolution);
    c.transform = NULL;
    c.convolution = NULL;
    REQUIRE_OK(resla_synchronize(context));
    EXPECT(memory_held() == held, "%s: memory was freed under the graph", c.label);
    REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
    signal_verify(&c, RESLA_OK);
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    signal_free(&c);
    leave_stream(stream);
}
END_TEST

/* CUDA tells of a graph's end a little later, from a thread of its own. */
static void let_graphs_end(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
}

START_TEST(calls_of_one_capture_share_and_a_later_call_frees)
{
    work w;
    work_start(&w, _i % WORK_KINDS, 0);
    const size_t plain = memory_held();
    for (int graphs = 0; graphs < 3; graphs++) {
        work_capture(&w, 5);
        EXPECT(memory_held() == 2 * plain, "%zu bytes held with a graph, and %zu without", memory_held(),
               plain);
        const int64_t allocations = context_counts().allocations;
        work_replay(&w);
        EXPECT(context_counts().allocations == allocations, "the replay allocated");
        work_drop_graph(&w);
        let_graphs_end();
    }
    const int64_t waits = context_counts().synchronizations;
    REQUIRE_OK(_i < WORK_KINDS ? work_compute(&w) : resla_synchronize(context));
    EXPECT(_i >= WORK_KINDS || context_counts().synchronizations == waits, "a silent call waited");
    int pools = 0;
    REQUIRE_CUDA(cudaDeviceGetAttribute(&pools, cudaDevAttrMemoryPoolsSupported, 0));
    if (!pools)
        REQUIRE_OK(resla_synchronize(context));
    EXPECT(memory_held() == plain, "%zu bytes held after the graphs, and %zu before", memory_held(), plain);
    work_free(&w);
}
END_TEST

/* There is room for one workspace, so the arena gives way to the graph, and the graph to the arena. */
START_TEST(graphs_keep_to_the_limit)
{
    work w;
    work_start(&w, SQUARE, 0);
    const size_t limit = memory_held() * 3 / 2;
    limit_context(limit, 1);
    work_verify(&w, work_compute(&w));
    work_capture(&w, 2);
    work_replay(&w);
    EXPECT_STATUS("beside the graph", work_compute(&w), RESLA_ERROR_MEMORY);
    work_replay(&w);
    work_drop_graph(&w);
    let_graphs_end();
    work_verify(&w, work_compute(&w));
    expect_peak_within(limit, "with a graph");
    work_free(&w);
}
END_TEST

#if !RESLA_TESTS_EMULATED
START_TEST(operands_allocated_during_the_capture)
{
    work w;
    work_start(&w, TALL, 0);
    resla_matrix a = w.svd.a.view;
    const size_t bytes = w.svd.a.bytes;
    start_capture(w.stream);
    REQUIRE_CUDA(cudaMallocAsync(&a.data, bytes, w.stream));
    EXPECT_STATUS("copying", resla_copy(context, a.data, w.svd.a.view.data, bytes), RESLA_OK);
    EXPECT_STATUS(
        w.svd.label,
        svd_compute(context, &a, &w.svd.u.view, &w.svd.s.view, &w.svd.vh.view, w.svd.info.view.data, NULL),
        RESLA_OK);
    REQUIRE_CUDA(cudaFreeAsync(a.data, w.stream));
    w.graph = finish_capture(w.stream, w.svd.label);
    work_replay(&w);
    work_free(&w);
}
END_TEST

#if CUDART_VERSION >= 13000
/* The capture's graph is then not the one that the program holds. */
START_TEST(capture_into_a_conditional_body)
{
    work w;
    work_start(&w, TALL, 0);
    cudaGraph_t graph = NULL;
    cudaGraphNode_t node = NULL;
    struct cudaGraphNodeParams branch = {.type = cudaGraphNodeTypeConditional};
    branch.conditional.type = cudaGraphCondTypeIf;
    branch.conditional.size = 1;
    REQUIRE_CUDA(cudaGraphCreate(&graph, 0));
    REQUIRE_CUDA(
        cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    REQUIRE_CUDA(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &branch));
    REQUIRE_CUDA(cudaStreamBeginCaptureToGraph(w.stream, branch.conditional.phGraph_out[0], NULL, NULL, 0,
                                               cudaStreamCaptureModeGlobal));
    EXPECT_STATUS("capturing", work_compute(&w), RESLA_OK);
    REQUIRE_CUDA(cudaStreamEndCapture(w.stream, &(cudaGraph_t){NULL}));
    const size_t held = memory_held();
    REQUIRE_CUDA(cudaGraphInstantiateWithFlags(&w.graph, graph, 0));
    REQUIRE_CUDA(cudaGraphDestroy(graph));
    let_graphs_end();
    REQUIRE_OK(resla_synchronize(context));
    EXPECT(memory_held() == held, "memory was freed under the graph");
    work_replay(&w);
    work_free(&w);
}
END_TEST
#endif

/* The old context is still waiting for its graph when the card is reset, and new memory gets its addresses.
 */
START_TEST(a_reset_leaves_nothing_to_free)
{
    work w;
    work_start(&w, SQUARE, 0);
    work_capture(&w, 1);
    cudaGraphExec_t graph = w.graph;
    w.graph = NULL;
    work_free(&w);
    resla_destroy(context);
    context = NULL;
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
    let_graphs_end();
    REQUIRE_CUDA(cudaDeviceReset());
    const resla_options options = tested_options();
    renew_context(&options);
    work_start(&w, SQUARE, 0);
    work_capture(&w, 1);
    renew_context(&options);
    work_replay(&w);
    work_free(&w);
}
END_TEST

void add_reset_tests(Suite *suite)
{
    add_test(suite, a_reset_leaves_nothing_to_free, 1);
}
#endif

void add_graph_memory_tests(Suite *suite)
{
    add_test(suite, calls_of_one_capture_share_and_a_later_call_frees, 2 * WORK_KINDS);
    add_test(suite, graphs_keep_to_the_limit, 1);
#if !RESLA_TESTS_EMULATED
    add_test(suite, operands_allocated_during_the_capture, 1);
#if CUDART_VERSION >= 13000
    add_test(suite, capture_into_a_conditional_body, 1);
#endif
#endif
    add_test(suite, a_graph_outlives_its_plan, route_count());
    add_test(suite, a_graph_outlives_its_context, WORK_KINDS);
    add_test(suite, graphs_and_calls_run_at_once, WORK_KINDS);
}
