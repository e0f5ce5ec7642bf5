#include "perf/peers/drivers.h"

#include "perf/bench/buffer.h"
#include "perf/bench/progress.h"
#include "perf/ops/plain.h"
#include <inttypes.h>
#include <math.h>

/* As a platform's peer_slowdown, for a driver that is mostly products: gesvdr's on an H100. */
static const double RANDOMIZED_SLOWDOWN = 3;

/* The most for eigh and QR: syevd's on an H100, at 4096 x 4096. */
static const double DIRECT_SLOWDOWN = 20;

/* A peer that is called once a matrix starts on this many. Among several peers, it gets no more. */
enum { LOOPED_PEER_SAMPLE = 16 };

/* It is then given the matrices for this share of its limit, since the call is repeated. */
static const double LOOPED_PEER_SHARE = 0.1;

resla_status drivers_time_sample(row *r, const bench *b, const peer_driver *driver, const solution *home,
                                 int64_t batch)
{
    perf_case sample = r->problem;
    sample.batch = batch;
    /* The table shows how well topk's peer approximates A. */
    peer_result found = {
        .name = driver->name, .batch = batch, .judged = b->check_peer || (sample.topk && !b->tsv)};
    const resla_status status = peer_time(b, driver, &sample, &r->input, home, &found);
    found.seconds *= (double)r->problem.batch / (double)batch;
    if (found.seconds > 0)
        r->peers[r->peer_count++] = found;
    return status;
}

/* A rough guess, for one matrix. The rest of a full U comes from reflectors, at nearly the GEMM rate. */
static double predicted_seconds(const bench *b, const peer_driver *driver, const perf_case *c)
{
    if (c->kind != FACTOR_SVD)
        return fmin(DIRECT_SLOWDOWN, b->on->peer_slowdown) *
               bench_gemm_seconds(b, c->dtype, c->op->function->flops(c));
    const int64_t k = case_k(c);
    const double rest = 4 * (double)(c->rows * larger(case_u_cols(c) - k, 0)) * (double)k;
    return bench_gemm_seconds(b, c->dtype,
                              driver->randomized ? RANDOMIZED_SLOWDOWN * topk_flops(c)
                                                 : b->on->peer_slowdown * svd_flops(c, k) + rest);
}

static int64_t matrices_within(double seconds, double each, int64_t batch)
{
    return (int64_t)fmin(seconds / each, (double)batch);
}

static resla_status time_peer(row *r, const bench *b, const peer_driver *driver, const solution *home,
                              bool several)
{
    const int64_t all = r->problem.batch;
    const double predicted = predicted_seconds(b, driver, &r->problem);
    const int64_t most = matrices_within(b->peer_seconds, predicted, all);
    if (most == 0) {
        char why[96];
        snprintf(why, sizeof why, "about %.2g s a matrix, and --peer-seconds is %g", predicted,
                 b->peer_seconds);
        return failure(RESLA_ERROR_UNAVAILABLE, "predicted to take too long", why);
    }
    int64_t batch = driver->batched ? most : smaller(most, LOOPED_PEER_SAMPLE);
    TRY(drivers_time_sample(r, b, driver, home, batch));
    const double each = r->peers[r->peer_count - 1].seconds / (double)all;
    const int64_t affordable = matrices_within(LOOPED_PEER_SHARE * b->peer_seconds, each, all);
    if (!driver->batched && !several && affordable > batch) {
        r->peers[--r->peer_count] = (peer_result){0};
        batch = affordable;
        TRY(drivers_time_sample(r, b, driver, home, batch));
    }
    if (batch < all)
        note("%s: %s: timed on %" PRId64 " of %" PRId64 " matrices, and scaled", r->problem.name,
             driver->name, batch, all);
    return RESLA_OK;
}

void drivers_time(row *r, const bench *b, const solution *home)
{
    if (b->no_drivers)
        return;
    const peer_driver *table = b->on->peers;
    const peer_set chosen = peers_for(table, b->peers, &r->problem);
    if (!chosen && peers_of_kind(table, b->peers, &r->problem) && b->peers != ALL_PEERS) {
        note("%s: no peer in --peer takes this shape or job", r->problem.name);
        r->peer_failed = true;
    }
    const bool several = (chosen & (chosen - 1)) != 0;
    for (const peer_driver *driver = table; driver->name; driver++)
        if (peers_have(chosen, table, driver))
            row_excuse_peer(r, b, driver->name, time_peer(r, b, driver, home, several));
}
