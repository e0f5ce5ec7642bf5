/* A transform of any layout: the library's, with the fewest copies around it that its rules allow. */
#ifndef RESLA_FFT_COMMON_FFT_ROUTE_H
#define RESLA_FFT_COMMON_FFT_ROUTE_H

#include "fft/common/fft_method.h"

typedef enum fft_place { AT_INPUT, AT_OUTPUT, IN_WORKSPACE } fft_place;

typedef struct fft_route {
    const engine *on;
    fft_problem problem;
    resla_array source, target; /* what the library reads and writes */
    fft_place source_place, target_place;
    transform job; /* of rank 0 if the copies are all that there is to do */
    library_plan plan;
    size_t workspace_size;
    size_t in_alignment, out_alignment; /* zero where any will do */
} fft_route;

/* fft_route_destroy follows even if this fails. It also accepts a zeroed route. */
resla_status fft_route_create(fft_route *route, const engine *on, const fft_problem *problem, device *gpu);
void fft_route_destroy(fft_route *route);

/* `workspace` is aligned to 256 bytes. */
resla_status fft_route_run(const void *state, device *gpu, void *in, void *out, void *workspace);

/* How many times it would copy or scale a whole array. */
int fft_route_copies(const engine *on, const fft_problem *problem);

/* A back end makes a method of it by adding a cost, a `create` that calls the first, and the rest. */
resla_status fft_route_solve(fft_solver *solver, const engine *on, device *gpu);
void fft_route_free(void *route, device *gpu);
void fft_route_describe(const void *state, bool in_moved, bool out_moved, message *to);
#define FFT_ROUTE_METHOD .destroy = fft_route_free, .run = fft_route_run, .describe = fft_route_describe

#endif
