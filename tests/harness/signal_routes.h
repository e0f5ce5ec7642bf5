/* One small problem for each route through the transforms, and then for each method of convolution. */
#ifndef RESLA_TESTS_HARNESS_SIGNAL_ROUTES_H
#define RESLA_TESTS_HARNESS_SIGNAL_ROUTES_H

#include "tests/harness/signal_call.h"

enum { FFT_ROUTES = 11 };
int conv_route_count(void);

static inline int route_count(void)
{
    return FFT_ROUTES + conv_route_count();
}

/* With resident data, and these flags added. */
signal_call route_new(int route, uint32_t flags);

#endif
