#include "tests/faults/scenario.h"

#include "tests/harness/factor_routes.h"
#include "tests/harness/limits.h"
#include "tests/harness/verify.h"

#include <stdlib.h>

typedef enum manner { AT_ONCE, PLANNED, AS_LIST, IN_REGION, FOLLOWED, FACTORED } manner;
typedef enum backends { EITHER, GPU_ONLY, WITH_FFT } backends;

/* A transform or convolution if it has a signal's shape, a function of linalg.h if FOLLOWED, of eigh.h or
 * qr.h if FACTORED, and otherwise an SVD. */
typedef struct recipe {
    manner how;
    backends needs;
    resla_dtype dtype;
    bool retries, downloads, is_planned;
    shape size;
    call_spec svd;
    signal_spec signal;
    linalg_spec linalg;
    factor_spec factor;
    size_t limit; /* if not zero, on two cards */
} recipe;

#define PACKED_ON_HOST .on_host = HOST_ALL, .input = SCATTERED, .output = PADDED_ROWS
#define SIGNAL_PACKED_ON_HOST .on_host = ON_HOST_ALL, .input = ARRAY_SCATTERED, .output = ARRAY_PADDED

static const recipe recipes[] = {
    {AT_ONCE, EITHER, RESLA_F32, .size = {12, 9}},
    {AT_ONCE, EITHER, RESLA_C128, .size = {SCALED(40, 9), SCALED(90, 20)},
     .svd = {.job = JOB_FULL, PACKED_ON_HOST}},
    {PLANNED, EITHER, RESLA_F64, .size = {SCALED(900, 300), SCALED(40, 20)}},
    {PLANNED, EITHER, RESLA_F32, .size = {130, SCALED(100, 10)}, .svd = {.on_host = HOST_A}},
    {AT_ONCE, GPU_ONLY, RESLA_F64, .size = {SCALED(260, 66), SCALED(260, 66)}}, /* clusters */
    {IN_REGION, EITHER, RESLA_F64, .size = {20, 20}, .svd = {.on_host = HOST_ALL}},
    {AS_LIST, EITHER, RESLA_F32, .size = {14, 10}},
    {AS_LIST, EITHER, RESLA_C64, .size = {SCALED(30, 6), SCALED(45, 9)}, .svd = {PACKED_ON_HOST}},
    {AS_LIST, EITHER, RESLA_F64, .size = {11, 8},
     .svd = {.method = "lapack", .on_host = HOST_S, .input = PADDED_COLUMNS, .output = PADDED_COLUMNS},
     .downloads = true},
    /* With as many random vectors as columns, the randomized method is exact. */
    {AT_ONCE, EITHER, RESLA_F64, .size = {60, 10}, .svd = {.method = "randomized", .job = JOB_LEADING}},
    {AT_ONCE, EITHER, RESLA_F32, .size = {24, 20}, .svd = {.input = ROW_MAJOR}, .retries = true},
    {AT_ONCE, GPU_ONLY, RESLA_F64, .size = {90, 70}, .svd = {.method = "gesvdp"}},
    {AT_ONCE, GPU_ONLY, RESLA_F64, .size = {30, 20}, .svd = {.method = "gesvd"}},
    {AT_ONCE, WITH_FFT, RESLA_C64, .signal = {.shape = SHAPE(3, 60)}},
    {AT_ONCE, WITH_FFT, RESLA_C128,
     .signal = {.shape = SHAPE(4, 35), .place = IN_PLACE, .on_host = ON_HOST_ALL}},
    {AT_ONCE, WITH_FFT, RESLA_F32, .signal = {.shape = SHAPE(37, 12), .last = 2, .cosines = 2}},
    {PLANNED, GPU_ONLY, RESLA_F32, .signal = {.shape = SHAPE(3, 16), .sines = 3, .method = "cufft"}},
    {PLANNED, GPU_ONLY, RESLA_C64,
     .signal =
         {.shape = SHAPE(2, 100), .mode = CONV_CIRCULAR, .filter = SHAPE(1, 100), .method = "mixed-radix"}},
    {AT_ONCE, GPU_ONLY, RESLA_F32,
     .signal = {.shape = SHAPE(20, 30),
                .last = 2,
                .mode = CONV_SAME,
                .filter = SHAPE(9, 9),
                .method = "mixed-radix"}},
    {PLANNED, WITH_FFT, RESLA_F64,
     .signal = {.shape = SHAPE(2, 12, 10), .last = 2, .inverse = true, SIGNAL_PACKED_ON_HOST}},
    {AT_ONCE, EITHER, RESLA_F32,
     .signal =
         {.shape = SHAPE(20, 30), .last = 2, .mode = CONV_SAME, .filter = SHAPE(3, 3), .method = "direct"}},
    {PLANNED, WITH_FFT, RESLA_C64,
     .signal = {.shape = SHAPE(2, 700), .mode = CONV_FULL, .filter = SHAPE(1, 300), SIGNAL_PACKED_ON_HOST}},
    {AT_ONCE, WITH_FFT, RESLA_F64,
     .signal = {.shape = SHAPE(2, 512), .mode = CONV_CIRCULAR, .filter = SHAPE(1, 512)}},
    {PLANNED, GPU_ONLY, RESLA_F32,
     .signal = {.shape = SHAPE(2, 90), .mode = CONV_VALID, .filter = SHAPE(1, 9), .method = "cufft"}},
    {AT_ONCE, GPU_ONLY, RESLA_F32, .size = {40, 30}, .svd = {PACKED_ON_HOST}, .limit = 70000},
    {PLANNED, GPU_ONLY, RESLA_F64, .size = {3000, 4}, .svd = {.on_host = HOST_ALL}, .limit = 200000},
    {AT_ONCE, GPU_ONLY, RESLA_C64, .signal = {.shape = SHAPE(41, 60), SIGNAL_PACKED_ON_HOST}, .limit = 30000},
    {FOLLOWED, EITHER, RESLA_F32, .size = {30, 12}, .linalg = {.function = PINV}},
    {FOLLOWED, EITHER, RESLA_C64, .size = {30, 12}, .linalg = {LSTSQ, .on_host = true, .input = SCATTERED}},
    {FOLLOWED, EITHER, RESLA_F64, .size = {3, 3}, .linalg = {POLAR, .bare = true}},
    {FOLLOWED, GPU_ONLY, RESLA_F32, .size = {SCALED(210, 21), SCALED(210, 21)},
     .linalg = {.function = ROTATION}},
    {FOLLOWED, EITHER, RESLA_F64, .size = {12, 30}, .linalg = {.function = FILTER}},
    {FOLLOWED, EITHER, RESLA_F32, .size = {200, 8}, .linalg = {PCA, .on_host = true}},
    {FOLLOWED, GPU_ONLY, RESLA_F32, .size = {1500, 4}, .linalg = {LSTSQ, .on_host = true}, .limit = 160000},
    {FOLLOWED, GPU_ONLY, RESLA_F64, .size = {4, 1500}, .linalg = {PCA, .on_host = true}, .limit = 160000},
    {AS_LIST, GPU_ONLY, RESLA_F32, .size = {30, 10}, .svd = {.on_host = HOST_ALL}, .limit = 100000},
    {FOLLOWED, EITHER, RESLA_F32, .size = {30, 12}, .linalg = {.function = LSTSQ}, .is_planned = true},
    {FACTORED, EITHER, RESLA_F32, .size = {7, 7}, .factor = {.job = JOB_EIGH}},
    {FACTORED, EITHER, RESLA_C64, .size = {SCALED(70, 6), SCALED(70, 6)},
     .factor = {JOB_LARGEST, "tridiagonal", PACKED_ON_HOST}, .is_planned = true},
    {FACTORED, EITHER, RESLA_F64, .size = {5, 5}, .factor = {JOB_POWER, .power = {.exponent = -0.5}}},
    {FACTORED, GPU_ONLY, RESLA_F32, .size = {SCALED(40, 5), SCALED(40, 5)},
     .factor = {JOB_POWER, "tridiagonal", .on_host = HOST_A, .power = {.exponent = 0.5}}, .is_planned = true},
    {FACTORED, EITHER, RESLA_C128, .size = {9, 5}, .factor = {JOB_QR_FULL, PACKED_ON_HOST}},
    {FACTORED, EITHER, RESLA_F64, .size = {SCALED(90, 12), SCALED(70, 7)},
     .factor = {JOB_QR, "householder", .input = ROW_MAJOR}, .is_planned = true},
    {FACTORED, GPU_ONLY, RESLA_F32, .size = {SCALED(300, 20), SCALED(20, 4)},
     .factor = {JOB_QR, .method = "cholesky"}},
};

/* Of those that this back end can run; NULL after the last. */
static const recipe *recipe_of(int number)
{
    for (const recipe *r = recipes; r < recipes + COUNT(recipes); r++)
        if ((r->needs != GPU_ONLY || on_gpu()) && (r->needs != WITH_FFT || can_transform()) && number-- == 0)
            return r;
    return NULL;
}

int scenario_count(void)
{
    int count = 0;
    while (recipe_of(count))
        count++;
    return count;
}

static void add_entry(scenario *s)
{
    const recipe *r = s->recipe;
    const int i = s->entries++;
    call_spec spec = r->svd;
    spec.without_info = r->how == AS_LIST;
    s->problems[i] =
        problem_new(r->dtype, (shape){r->size.m * (i + 1), r->size.n + i}, 4, only(&normal_family));
    s->calls[i] = call_new(&s->problems[i], spec);
    if (r->retries) {
        s->calls[i].options.flags = SVD_RETRY_ON_HOST;
        s->calls[i].options.max_sweeps = 1;
    }
}

scenario *scenario_new(int number)
{
    const recipe *r = recipe_of(number);
    scenario *s = must_alloc(1, sizeof *s);
    s->recipe = r;
    if (r->how == FOLLOWED) {
        s->problems[0] = problem_new(r->dtype, r->size, 1, gapped_families());
        s->linalg = linalg_new(s->problems, r->linalg);
        s->label = s->linalg.label;
        return s;
    }
    if (r->how == FACTORED) {
        s->problems[0] = route_problem(&(factor_route){r->dtype, r->size, r->factor}, SCALED(2, 1));
        s->factor = factor_new(s->problems, r->factor);
        s->label = s->factor.label;
        return s;
    }
    if (r->signal.shape.ndim)
        s->signal = signal_new(r->dtype, r->signal);
    else
        while (s->entries < (r->how == AS_LIST ? LIST_ENTRIES : 1))
            add_entry(s);
    s->label = s->entries ? s->calls[0].label : s->signal.label;
    return s;
}

resla_options scenario_options(const scenario *s)
{
    resla_options options = s->recipe->limit ? limited_options(s->recipe->limit, 2) : tested_options();
    if (s->recipe->downloads)
        options.flags |= RESLA_ALLOW_DOWNLOAD;
    return options;
}

void scenario_free(scenario *s)
{
    for (int i = 0; i < s->entries; i++) {
        call_free(&s->calls[i]);
        problem_free(&s->problems[i]);
    }
    if (s->signal.dtype)
        signal_free(&s->signal);
    if (s->linalg.problem) {
        linalg_free(&s->linalg);
        problem_free(s->problems);
    }
    if (s->factor.problem) {
        factor_free(&s->factor);
        problem_free(s->problems);
    }
    free(s);
}

static resla_status run_planned_signal(signal_call *c)
{
    resla_status status = signal_plan(c);
    if (status == RESLA_OK)
        status = signal_execute(c, NULL, 0);
    fft_plan_destroy(c->transform);
    conv_plan_destroy(c->convolution);
    c->transform = NULL;
    c->convolution = NULL;
    return status;
}

static resla_status run_planned_svd(const call *c)
{
    svd_plan *plan = NULL;
    resla_status status =
        svd_plan_create(context, &plan, &c->a.view, &c->u.view, &c->s.view, &c->vh.view, &c->options);
    if (status == RESLA_OK)
        status = call_execute(c, plan, NULL, 0);
    svd_plan_destroy(plan);
    return status;
}

static resla_status run_planned_linalg(const linalg_call *c)
{
    svd_plan *plan = NULL;
    resla_status status = linalg_plan(c, &plan);
    if (status == RESLA_OK)
        status = linalg_execute(c, plan, NULL, 0);
    svd_plan_destroy(plan);
    return status;
}

static resla_status run_planned_factor(factor_call *c)
{
    resla_status status = factor_plan(c);
    if (status == RESLA_OK)
        status = factor_execute(c, NULL, 0);
    factor_unplan(c);
    return status;
}

static resla_status run_list(const call *calls)
{
    resla_matrix a[LIST_ENTRIES], u[LIST_ENTRIES], s[LIST_ENTRIES], vh[LIST_ENTRIES];
    for (int i = 0; i < LIST_ENTRIES; i++) {
        a[i] = calls[i].a.view;
        u[i] = calls[i].u.view;
        s[i] = calls[i].s.view;
        vh[i] = calls[i].vh.view;
    }
    return svd_compute_list(context, LIST_ENTRIES, a, u, s, vh, NULL, &calls->options);
}

static resla_status run_in_region(const call *c)
{
    void *memory = NULL;
    resla_status status = resla_region_begin(context, "faults");
    if (status != RESLA_OK)
        return status;
    status = resla_alloc(context, &memory, 1000);
    if (status == RESLA_OK)
        status = call_compute(c);
    /* Counts may be unavailable, and that message would replace the failure's. */
    if (status == RESLA_OK) {
        (void)resla_region_end(context, NULL, 0);
        EXPECT(resla_region_table(context), "%s: no table", c->label);
    }
    (void)resla_free(context, memory);
    return status;
}

static resla_status start(scenario *s)
{
    switch (s->recipe->how) {
    case PLANNED:
        return s->entries ? run_planned_svd(s->calls) : run_planned_signal(&s->signal);
    case AS_LIST:
        return run_list(s->calls);
    case IN_REGION:
        return run_in_region(s->calls);
    case FOLLOWED:
        return s->recipe->is_planned ? run_planned_linalg(&s->linalg) : linalg_compute(&s->linalg);
    case FACTORED:
        return s->recipe->is_planned ? run_planned_factor(&s->factor) : factor_compute(&s->factor);
    default:
        return s->entries ? call_compute(s->calls) : signal_compute(&s->signal);
    }
}

resla_status scenario_run(scenario *s)
{
    const resla_status status = start(s);
    return status == RESLA_OK ? resla_synchronize(context) : status;
}

void scenario_verify(scenario *s, resla_status status)
{
    for (int i = 0; i < s->entries; i++) {
        verify_outcome(&s->calls[i], status);
        call_load(&s->calls[i], &s->problems[i]);
    }
    if (s->signal.dtype)
        signal_verify(&s->signal, status);
    if (s->linalg.problem) {
        linalg_verify(&s->linalg, status);
        linalg_load(&s->linalg, s->problems);
    }
    if (s->factor.problem) {
        factor_verify_outcome(&s->factor, status);
        factor_load(&s->factor, s->problems);
    }
}

void scenario_verify_input(scenario *s)
{
    for (int i = 0; i < s->entries; i++) {
        call_fetch(&s->calls[i]);
        verify_memory(&s->calls[i]);
        call_load(&s->calls[i], &s->problems[i]);
    }
    if (s->linalg.problem) {
        linalg_fetch(&s->linalg);
        EXPECT(same_bits(&s->linalg.a.mirror, &s->problems[0].a), "%s: the input has changed", s->label);
        linalg_load(&s->linalg, s->problems);
    }
    if (s->factor.problem) {
        factor_fetch(&s->factor);
        factor_verify_memory(&s->factor);
        factor_load(&s->factor, s->problems);
    }
    if (!s->signal.dtype)
        return;
    const signal_call *c = &s->signal;
    /* In place, the memory is the output's. */
    EXPECT(array_is_unchanged(c->spec.place ? &c->out : &c->in, NULL, 0) &&
               array_is_unchanged(&c->filter, NULL, 0),
           "%s: an input has changed", s->label);
    signal_restore(c);
}
