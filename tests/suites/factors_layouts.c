/* Where the operands of eigh, its powers and QR lie makes no difference, and they may be empty. */
#include "tests/harness/factor_routes.h"
#include "tests/suites/suites.h"
#include "tests/support/factors.h"

enum { BATCH = SCALED(3, 2) };

/* Each round gives a route another pair of arrangements, and another job. */
START_TEST(arrangements)
{
    const int round = _i / FACTOR_ROUTES, turn = round + _i % FACTOR_ROUTES;
    factor_route route = route_of(_i);
    problem p = route_problem(&route, BATCH);
    route.spec.input = (arrangement)(ROW_MAJOR + turn % (ARRANGEMENTS - 1));
    route.spec.output = route.spec.input == REVERSED ? ROW_MAJOR : route.spec.input;
    route.spec.job = route_job(&route, round % 2 ? round / 2 + 1 : 0);
    factor_solve(&p, route.spec);
    problem_free(&p);
}
END_TEST

START_TEST(host_and_device_operands)
{
    const unsigned places[] = {HOST_ALL,          HOST_A,    HOST_U | HOST_INFO,  HOST_S,
                               HOST_ALL - HOST_A, HOST_INFO, HOST_ALL - HOST_INFO};
    factor_route route = route_of(_i);
    problem p = route_problem(&route, BATCH);
    route.spec.on_host = places[_i % COUNT(places)];
    route.spec.input = (arrangement)(_i / 2 % ARRANGEMENTS);
    route.spec.output = (arrangement)(_i % REVERSED);
    route.spec.without_info = _i % 3 == 0;
    factor_call c = factor_new(&p, route.spec);
    factor_verify_outcome(&c, factor_compute(&c));
    factor_free(&c);
    problem_free(&p);
}
END_TEST

/* One row, column or matrix stands for all of them. A power's input would not stay positive, but for the
 * last. */
START_TEST(zero_strides)
{
    factor_route route = route_of(_i);
    const int which = route.spec.job == JOB_POWER ? 2 : _i % 3;
    route.spec.upper = false;
    problem stored = route_problem(&route, 2), seen = route_problem(&route, 2);
    factor_call c = factor_new(&stored, route.spec);
    matrix_assign(&c.a.mirror, &stored.a, 1);
    operand_upload(&c.a);
    *(int64_t *[]){&c.a.view.row_stride, &c.a.view.col_stride, &c.a.view.batch_stride}[which] = 0;
    resla_matrix repeated = c.a.view;
    repeated.data = stored.a.data;
    matrix_assign(&seen.a, &repeated, 1);
    if (seen.is_hermitian)
        make_hermitian(&seen.a);
    c.problem = &seen;
    if (factor_finish(&c, factor_compute(&c)))
        for (int64_t b = 0; b < seen.a.batch; b++)
            factor_verify_matrix(&c, b);
    factor_free(&c);
    problem_free(&stored);
    problem_free(&seen);
}
END_TEST

/* C and NumPy align a complex number only as its parts. The shift stays within the operands' margins. */
START_TEST(complex_data_aligned_as_real)
{
    factor_route route = route_of(_i);
    route.dtype = type_as_complex(route.dtype);
    route.spec.input = route.spec.output = PADDED_COLUMNS;
    problem p = route_problem(&route, 1);
    factor_call c = factor_new(&p, route.spec);
    operand *shifted[] = {&c.a, &c.basis, &c.result};
    for (int i = 0; i < COUNT(shifted); i++)
        if (shifted[i]->view.dtype == route.dtype) {
            shifted[i]->view.data = (char *)shifted[i]->view.data + resla_dtype_size(route.dtype) / 2;
            shifted[i]->mirror.data = (char *)shifted[i]->mirror.data + resla_dtype_size(route.dtype) / 2;
        }
    operand_clear(&c.a);
    factor_load(&c, &p);
    factor_verify_outcome(&c, factor_compute(&c));
    factor_free(&c);
    problem_free(&p);
}
END_TEST

/* A full Q with no columns to span is the identity. */
START_TEST(empty_shapes)
{
    const struct {
        shape size;
        int64_t batch;
        factor_spec spec;
    } cases[] = {{{0, 0}, 2, {.job = JOB_EIGH}},
                 {{3, 3}, 0, {.job = JOB_EIGH}},
                 {{3, 3}, 2, {JOB_LARGEST, .count = NO_TRIPLETS}},
                 {{0, 0}, 2, {.job = JOB_POWER}},
                 {{3, 3}, 0, {.job = JOB_POWER}},
                 {{0, 0}, 2, {.job = JOB_QR}},
                 {{2, 0}, 2, {.job = JOB_QR}},
                 {{0, 3}, 2, {.job = JOB_QR_FULL}},
                 {{5, 3}, 0, {.job = JOB_QR_FULL}},
                 {{2, 0}, 3, {.job = JOB_QR_FULL}},
                 {{70, 0}, 2, {JOB_QR_FULL, .output = PADDED_ROWS}}};
    for (int i = 0; i < COUNT(cases); i++) {
        factor_route route = {dtype_of(_i + i), cases[i].size, cases[i].spec};
        route.spec.on_host = _i ? HOST_ALL : 0;
        problem p = route_problem(&route, cases[i].batch);
        factor_call c = factor_new(&p, route.spec);
        factor_verify_outcome(&c, factor_compute(&c));
        for (int64_t b = 0; route.spec.job == JOB_QR_FULL && b < p.a.batch; b++) {
            const resla_matrix q = matrix_at(&c.basis.mirror, b);
            for (int64_t j = 0; j < q.cols; j++)
                EXPECT(matrix_get(&q, j, j) == 1, "%s: column %d of Q is not the identity's", c.label,
                       (int)j);
        }
        EXPECT(matrix_bytes(&c.result.view) == 0 && operand_is_untouched(&c.result),
               "%s: an empty output was written", c.label);
        factor_free(&c);
        problem_free(&p);
    }
}
END_TEST

void add_factor_layout_tests(Suite *suite)
{
    add_test(suite, arrangements, FACTOR_ROUTES * SCALED(ARRANGEMENTS - 1, 2));
    add_test(suite, host_and_device_operands, FACTOR_ROUTES * SCALED(2, 1));
    add_test(suite, zero_strides, FACTOR_ROUTES * SCALED(3, 1));
    add_test(suite, complex_data_aligned_as_real, FACTOR_ROUTES);
    add_test(suite, empty_shapes, 2);
}
