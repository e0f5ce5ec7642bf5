/* Transforms and convolutions follow the context's stream, and can be captured and replayed on new data. */
#include "tests/harness/signal_routes.h"
#include "tests/harness/stream.h"
#include "tests/suites/suites.h"

static void replay_and_release(signal_call *c, cudaGraphExec_t graph, cudaStream_t stream)
{
    for (uint64_t seed = 2; seed < 4; seed++) {
        signal_load_random(c, seed);
        REQUIRE_CUDA(cudaGraphLaunch(graph, stream));
        signal_verify(c, RESLA_OK);
    }
    REQUIRE_CUDA(cudaGraphExecDestroy(graph));
}

/* The plan is made on another stream, and has never run. */
START_TEST(planned_calls_replay)
{
    signal_call c = route_new(_i, 0);
    REQUIRE_OK(signal_plan(&c));
    cudaStream_t stream = enter_new_stream();
    start_capture(stream);
    EXPECT_STATUS(c.label, signal_execute(&c, NULL, 0), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, c.label);
    signal_expect_untouched(&c, "the capture");
    replay_and_release(&c, graph, stream);
    signal_free(&c);
    leave_stream(stream);
}
END_TEST

/* If the graph's memory were freed, the later calls would be likely to take its place. */
START_TEST(cached_calls_replay_after_eviction_and_growth)
{
    resla_options options = tested_options();
    options.plan_cache_bytes = 1;
    renew_context(&options);
    cudaStream_t stream = enter_new_stream();
    signal_call c = route_new(_i, 0);
    signal_verify(&c, signal_compute(&c));
    start_capture(stream);
    EXPECT_STATUS(c.label, signal_compute(&c), RESLA_OK);
    cudaGraphExec_t graph = finish_capture(stream, c.label);
    compute_and_verify(RESLA_F64,
                       (signal_spec){.shape = SHAPE(3000, 16), .inverse = true, .input = ARRAY_REVERSED});
    compute_and_verify(RESLA_F64,
                       (signal_spec){.shape = SHAPE(3, 50), .filter = SHAPE(3, 7), .mode = CONV_SAME});
    replay_and_release(&c, graph, stream);
    signal_free(&c);
    leave_stream(stream);
}
END_TEST

static const signal_spec uncapturable[] = {
    {.shape = SHAPE(3, 131)},
    {.shape = SHAPE(3, 131), .filter = SHAPE(1, 131), .mode = CONV_CIRCULAR, .method = "cufft"},
    {.shape = SHAPE(3, 16), .on_host = ON_HOST_OUT},
    {.shape = SHAPE(3, 50), .filter = SHAPE(1, 7), .mode = CONV_SAME, .on_host = ON_HOST_FILTER}};

/* Planning is refused, and so is host data with a plan. The capture stays valid and gains nothing. */
START_TEST(what_cannot_be_captured_is_refused_cleanly)
{
    signal_call refused = signal_new(RESLA_C64, uncapturable[_i]), c = route_new(1, 0);
    REQUIRE_OK(signal_plan(&c));
    if (refused.spec.on_host)
        signal_verify(&refused, signal_compute(&refused));
    cudaStream_t stream = enter_new_stream();
    start_capture(stream);
    EXPECT_STATUS(refused.label, signal_compute(&refused), RESLA_ERROR_CAPTURE);
    EXPECT_STATUS(refused.label, signal_plan(&refused), RESLA_ERROR_CAPTURE);
    EXPECT_STATUS(c.label, signal_execute(&c, NULL, 0), RESLA_OK);
    replay_and_release(&c, finish_capture(stream, c.label), stream);
    signal_expect_untouched(&refused, "a refusal");
    signal_verify(&refused, signal_compute(&refused));
    signal_free(&refused);
    signal_free(&c);
    leave_stream(stream);
}
END_TEST

/* The plan has run on another stream. The input is NaN until this one has copied it in, after the call has
 * returned. */
START_TEST(signals_still_being_produced)
{
    signal_call c = route_new(_i, 0), source = route_new(_i, 0);
    signal_verify(&c, signal_compute(&c));
    const operand *late = &(c.spec.place ? &c.out : &c.in)->memory,
                  *ready = &(c.spec.place ? &source.out : &source.in)->memory;
    cudaStream_t stream = enter_new_stream();
    operand_clear(late);
    stall_stream(stream, true);
    const resla_status copied = resla_copy(context, late->resident, ready->resident, late->bytes);
    const resla_status status = signal_compute(&c);
    release_stream();
    REQUIRE_OK(copied);
    signal_verify(&c, status);
    EXPECT(!stall_gave_up(), "%s waited for its stream", c.label);
    signal_free(&source);
    signal_free(&c);
    leave_stream(stream);
}
END_TEST

/* One cached plan serves both. The stall lets their work pile up. */
START_TEST(a_long_prime_on_two_streams)
{
    enum { ROUNDS = 10 };
    signal_call calls[2];
    cudaStream_t streams[2];
    for (int i = 0; i < 2; i++) {
        streams[i] = enter_new_stream();
        calls[i] = signal_new(RESLA_C64, (signal_spec){.shape = SHAPE(1000003)});
        signal_load_impulse(&calls[i], (extents){.n = {7 + 654321 * i}});
    }
    REQUIRE_OK(signal_compute(&calls[0]));
    signal_restore(&calls[0]);
    stall_stream(streams[1], false);
    for (int i = 0; i < 2 * ROUNDS; i++) {
        REQUIRE_OK(resla_set_stream(context, streams[i % 2]));
        REQUIRE_OK(signal_compute(&calls[i % 2]));
    }
    for (int i = 0; i < 2; i++) {
        signal_verify(&calls[i], RESLA_OK);
        signal_free(&calls[i]);
        leave_stream(streams[i]);
    }
}
END_TEST

void add_signal_stream_tests(Suite *suite)
{
    add_test(suite, planned_calls_replay, route_count());
    add_test(suite, cached_calls_replay_after_eviction_and_growth, route_count());
    add_test(suite, what_cannot_be_captured_is_refused_cleanly, COUNT(uncapturable));
    add_test(suite, signals_still_being_produced, route_count());
    add_test(suite, a_long_prime_on_two_streams, SCALED(1, 0));
}
