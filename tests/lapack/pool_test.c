/* test-lapack-pool: libresla_lapack's contexts when the program resets or changes its card. No GPU is
 * touched. */
#include "api/stand_in/pool.h"
#include "tests/lapack/mock_cards.h"

#include <check.h>
#include <stdlib.h>

static pooled take(void)
{
    pooled lent;
    message error;
    ck_assert_int_eq(pool_take(&lent, true, &error), RESLA_OK);
    ck_assert_int_eq(resla_set_stream(lent.ctx, NULL), RESLA_OK); /* stands for the solve */
    return lent;
}

/* Returns the context that served it. */
static resla_context *make_call(bool keep)
{
    const mock_context *before = mock.current;
    const pooled lent = take();
    pool_give_back(&lent, keep);
    ck_assert_ptr_eq(mock.current, before);
    return lent.ctx;
}

START_TEST(a_program_without_cuda_reuses_one_context)
{
    const resla_context *first = make_call(true);
    ck_assert_ptr_eq(make_call(true), first);
    ck_assert_ptr_eq(make_call(false), first);
    ck_assert(first->destroyed && mock_blocks_held(0) == 0);
}
END_TEST

/* After the reset the card is left alone, or started again, or even gives out the canaries' addresses. */
START_TEST(a_reset_abandons_the_cards_contexts)
{
    mock_set_device(1);
    const resla_context *other = make_call(true);
    mock_set_device(0);
    const pooled first = take(), second = take();
    pool_give_back(&first, true);
    pool_give_back(&second, true);
    mock_reset();
    if (_i > 0)
        mock_set_device(0);
    if (_i > 1)
        ck_assert(mock_alloc() == first.mark.memory && mock_alloc() == second.mark.memory);
    const resla_context *fresh = make_call(true);
    ck_assert(fresh != first.ctx && fresh != second.ctx);
    ck_assert_ptr_eq(make_call(true), fresh);
    ck_assert_int_eq(mock_blocks_held(0), _i > 1 ? 3 : 1);
    mock_set_device(1);
    ck_assert_ptr_eq(make_call(true), other);
}
END_TEST

START_TEST(calls_follow_the_current_device)
{
    for (int i = 1; i <= 3 * CARDS; i++) {
        mock_set_device(i % CARDS);
        ck_assert_int_eq(make_call(true)->device, i % CARDS);
    }
    ck_assert_int_eq(mock.created, CARDS);
}
END_TEST

START_TEST(the_programs_context_is_restored)
{
    mock_context own = {.device = 1, .active = true};
    mock.loaded = true;
    mock.current = &own;
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(make_call(i < 2)->device, 1);
    pooled lent;
    message error;
    mock.full = true;
    ck_assert_int_eq(pool_take(&lent, true, &error), RESLA_ERROR_MEMORY);
    ck_assert_str_eq(error.text, "the card is full");
    ck_assert(mock.current == &own && lent.ctx->destroyed);
    mock.current = NULL;
}
END_TEST

/* Its solve then fails, and it is destroyed. A context that the driver cannot vouch for is never kept. */
START_TEST(a_sticky_error_is_not_a_reset)
{
    const resla_context *first = make_call(true);
    mock.failed = true;
    ck_assert_ptr_eq(make_call(false), first);
    ck_assert(make_call(true)->destroyed);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("pool");
    TCase *tests = tcase_create("pool");
    tcase_add_test(tests, a_program_without_cuda_reuses_one_context);
    tcase_add_loop_test(tests, a_reset_abandons_the_cards_contexts, 0, 3);
    tcase_add_test(tests, calls_follow_the_current_device);
    tcase_add_test(tests, the_programs_context_is_restored);
    tcase_add_test(tests, a_sticky_error_is_not_a_reset);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_FORK); /* each test starts with an empty pool and no driver */
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
