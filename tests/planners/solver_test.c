/* Dividing a resident batch into chunks whose workspace fits, over a method that only takes workspace. */
#include "solver/method.h"
#include "tests/planners/planner_tests.h"

static int64_t bytes_each, solved;

static resla_status take_workspace(const job *work, workspace_layout *room)
{
    (void)layout_take(room, work->q.batch, bytes_each, 1);
    REQUIRE(!room->base || room->size <= work->plan->workspace_size);
    return RESLA_OK;
}

#define STAND_IN(method_name) const method method_name##_method = {#method_name, .solve = take_workspace}
STAND_IN(refined);
STAND_IN(fused);
STAND_IN(gesvdp);
STAND_IN(bidiagonal);
STAND_IN(gram);
STAND_IN(jacobi);
STAND_IN(randomized);
STAND_IN(gesvdj);
STAND_IN(gesvdj_batched);
STAND_IN(gesvd);

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)
// clang-format off
const void *probe_kernel(void) { return NULL; }
void caps_narrow(device_caps *caps, const device_caps *most) {}
resla_status caps_fit_build(device_caps *caps, const void *probe, const char *card, message *error) { return RESLA_OK; }
resla_status WRAPPER(device_zero)(device *gpu, void *memory, size_t bytes) { return RESLA_OK; }
void launch_identity(launch_context q, resla_matrix out) {}
void launch_mask(launch_context q, const bool *mask) {}
// clang-format on

void launch_finish(launch_context q, finish_args how)
{
    REQUIRE(how.first_matrix == solved && q.batch >= 1 && q.batch <= MAX_MATRICES);
    REQUIRE(how.out.a.batch == q.batch && how.out.s.batch == q.batch);
    solved += q.batch;
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
#pragma GCC diagnostic pop

static message error;
static device gpu = {.error = &error};

static resla_status plan_for(solver_plan *plan, const svd_shape *shape)
{
    message_set(&current_case, "%lld matrices of %lld bytes", (long long)shape->batch, (long long)bytes_each);
    return solver_plan_create(plan, &gpu, shape, &(svd_options){.method = "gram"});
}

/* The workspace fits unless one matrix's does not, and each matrix is solved once within it. */
static void check_chunks(const solver_plan *plan, const svd_shape *shape)
{
    static char never_touched;
    const int64_t size = (int64_t)plan->workspace_size;
    REQUIRE(size <= CHUNK_BYTES || plan->chunk == 1);
    REQUIRE(plan->chunk == min64(shape->batch, MAX_MATRICES) || 2 * size > CHUNK_BYTES);
    const svd_operands operands = {resla_colmajor(NULL, shape->dtype, shape->m, shape->n, shape->batch),
                                   .s = resla_colmajor(NULL, shape->dtype, shape->n, 1, shape->batch)};
    solved = 0;
    REQUIRE(solver_execute(plan, &gpu, &operands, &never_touched, &(status_word){0}) == RESLA_OK);
    REQUIRE(solved == shape->batch);
}

START_TEST(a_batch_is_solved_in_chunks_that_fit)
{
    const int64_t batches[] = {1, 2, 3, 100, 1025, MAX_MATRICES, MAX_MATRICES + 1};
    const svd_shape shape = {RESLA_F32, 5, 3, batches[_i], .triplets = 3};
    for (bytes_each = 1; bytes_each < (int64_t)8 * CHUNK_BYTES; bytes_each *= 7) {
        solver_plan plan;
        REQUIRE(plan_for(&plan, &shape) == RESLA_OK);
        check_chunks(&plan, &shape);
    }
}
END_TEST

START_TEST(an_overflow_is_refused_only_if_one_matrix_causes_it)
{
    solver_plan plan;
    bytes_each = INT64_MAX / 2;
    REQUIRE(plan_for(&plan, &(svd_shape){RESLA_F32, 5, 3, 1000, .triplets = 3}) == RESLA_OK);
    REQUIRE(plan.chunk == 1 && plan.workspace_size > (size_t)bytes_each);
    bytes_each = -1; /* which no size_t holds */
    REQUIRE(plan_for(&plan, &(svd_shape){RESLA_F32, 5, 3, 1000, .triplets = 3}) == RESLA_ERROR_MEMORY);
}
END_TEST

void add_solver_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_batch_is_solved_in_chunks_that_fit, 0, 7);
    tcase_add_test(tests, an_overflow_is_refused_only_if_one_matrix_causes_it);
}
