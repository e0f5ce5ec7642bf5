#include "tests/harness/factor_routes.h"

#include "tests/harness/factor_families.h"

static const struct {
    shape size;
    factor_spec spec;
} routes[FACTOR_ROUTES] = {
    {{3, 3}, {JOB_EIGH, .expected = "fused"}},
    {{SCALED(23, 9), SCALED(23, 9)}, {JOB_EIGH, .expected = "fused"}},
    {{SCALED(67, 34), SCALED(67, 34)}, {JOB_EIGH, .method = "tridiagonal"}},
    {{7, 7}, {JOB_POWER, .expected = "fused", .power = {.exponent = -0.5}}},
    {{3, 3}, {JOB_QR, .expected = "fused"}},
    {{SCALED(29, 13), SCALED(18, 6)}, {JOB_QR, .expected = "fused"}},
    {{SCALED(150, 45), SCALED(21, 9)}, {JOB_QR, .method = "cholesky"}},
    {{SCALED(67, 11), SCALED(83, 19)}, {JOB_QR, .method = "householder"}},
    {{SCALED(45, 12), SCALED(45, 12)}, {JOB_POWER, .method = "tridiagonal", .power = {.exponent = 0.5}}},
    {{SCALED(90, 23), SCALED(37, 10)}, {JOB_QR, .method = "householder"}},
};

factor_route route_of(int i)
{
    const int row = i % FACTOR_ROUTES, round = i / FACTOR_ROUTES;
    factor_route route = {dtype_of(row + round), routes[row].size, routes[row].spec};
    route.spec.upper = (row / 2 + round / 2) % 2;
    return route;
}

factor_job route_job(const factor_route *route, int turn)
{
    if (route->spec.job == JOB_POWER)
        return JOB_POWER;
    return (factor_job)(is_qr(route->spec.job) ? JOB_QR + turn % QR_JOBS : turn % EIGH_JOBS);
}

family_list families_for(factor_job which)
{
    if (is_qr(which))
        return mixed_families();
    return which == JOB_POWER ? positive_families() : mixed_hermitian_families();
}

problem route_problem_of(const factor_route *route, int64_t batch, family_list families)
{
    const problem p = problem_new(route->dtype, route->size, batch, families);
    return is_qr(route->spec.job) ? p : as_hermitian(p);
}

problem route_problem(const factor_route *route, int64_t batch)
{
    return route_problem_of(route, batch, families_for(route->spec.job));
}
