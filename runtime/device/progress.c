#include "runtime/device/progress.h"

#include "runtime/device/driver_context.h"

#include <stdbool.h>

static double within(progress_range range, double share)
{
    return range.from + share * (range.to - range.from);
}

progress_range progress_between(progress_range whole, double from, double to)
{
    return (progress_range){whole.callback, whole.user, within(whole, from), within(whole, to)};
}

progress_range progress_part(progress_range whole, int64_t index, int64_t count)
{
    return progress_between(whole, (double)index / (double)count, (double)(index + 1) / (double)count);
}

/* The callback may select another card, in the middle of a call. */
static bool cancels(progress_range range, double share)
{
    void *const context = driver_context();
    const bool cancelled = range.callback(share, range.user);
    driver_set_context(context);
    return cancelled;
}

resla_status progress_tell(progress_range range, double done, message *error)
{
    if (range.callback && cancels(range, within(range, done)))
        return FAIL(error, RESLA_ERROR_CANCELLED, "the progress callback cancelled the call");
    return RESLA_OK;
}

resla_status progress_end(progress_range whole, resla_status status)
{
    const bool finished = status == RESLA_OK || status == RESLA_ERROR_NOT_FINITE ||
                          status == RESLA_ERROR_NO_CONVERGENCE || status == RESLA_ERROR_OVERFLOW ||
                          status == RESLA_ERROR_INDEFINITE;
    if (finished && whole.callback)
        (void)cancels(whole, 1);
    return status;
}
