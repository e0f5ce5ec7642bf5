/* A cheap case for each method of eigh, its powers and QR, for the tests that all three share. */
#ifndef RESLA_TESTS_HARNESS_FACTOR_ROUTES_H
#define RESLA_TESTS_HARNESS_FACTOR_ROUTES_H

#include "tests/harness/factor_verify.h"

typedef struct factor_route {
    resla_dtype dtype;
    shape size;
    factor_spec spec;
} factor_route;

enum { FACTOR_ROUTES = 10 };

/* The routes in turn. Four rounds give each route every type. */
factor_route route_of(int i);

/* Other jobs of the route's operation, in turn. */
factor_job route_job(const factor_route *route, int turn);

/* Inputs of several ranks and conditions that suit a job. The first is of full rank. */
family_list families_for(factor_job which);

/* A batch of those, or of others, and Hermitian unless for QR. */
problem route_problem(const factor_route *route, int64_t batch);
problem route_problem_of(const factor_route *route, int64_t batch, family_list families);

#endif
