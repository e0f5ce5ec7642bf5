#include "api/options.h"

#include "runtime/base/backend_name.h"
#include "solver/common/svd_problem.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_ITERATIONS = 1000, LARGEST_OPTIONS = 4096 };

const char *resla_version(void)
{
    return RESLA_VERSION_TEXT;
}

void write_sized(void *to, size_t size, const void *ours, size_t our_size)
{
    if (!to)
        return;
    memset(to, 0, size);
    memcpy(to, ours, size < our_size ? size : our_size);
}

void resla_options_init_size(resla_options *options, size_t size)
{
    const resla_options defaults = {.size = size,
                                    .device = -1,
                                    .plan_cache_size = 1024,
                                    .plan_cache_bytes = RESLA_CACHE_BY_CARD,
                                    .memory_limit = RESLA_FREE_MEMORY};
    write_sized(options, size, &defaults, sizeof defaults);
}

void svd_options_init_size(svd_options *options, size_t size)
{
    const svd_options defaults = {.size = size,
                                  .max_sweeps = SVD_DEFAULT_SWEEPS,
                                  .max_rank = -1,
                                  .absolute_cutoff = -1,
                                  .relative_cutoff = -1,
                                  .max_discarded = -1,
                                  .oversampling = 10,
                                  .power_iterations = 2,
                                  .initialized = 1};
    write_sized(options, size, &defaults, sizeof defaults);
}

void svd_thresholds_init_size(svd_thresholds *thresholds, size_t size)
{
    write_sized(thresholds, size, &(svd_thresholds){.size = size}, sizeof *thresholds);
}

void eigh_options_init_size(eigh_options *options, size_t size)
{
    const eigh_options defaults = {
        .size = size, .absolute_cutoff = -1, .relative_cutoff = -1, .initialized = 1};
    write_sized(options, size, &defaults, sizeof defaults);
}

void qr_options_init_size(qr_options *options, size_t size)
{
    write_sized(options, size, &(qr_options){.size = size, .initialized = 1}, sizeof *options);
}

void fft_options_init_size(fft_options *options, size_t size)
{
    write_sized(options, size, &(fft_options){.size = size}, sizeof *options);
}

void conv_options_init_size(conv_options *options, size_t size)
{
    write_sized(options, size, &(conv_options){.size = size}, sizeof *options);
}

/* Lays the caller's struct over the defaults. A newer one is accepted if it sets nothing new. */
static resla_status overlay(void *options, size_t our_size, const char *type, const void *given,
                            message *error)
{
    if (!given)
        return RESLA_OK;
    const size_t size = *(const size_t *)given;
    if (size < sizeof(size_t) || size > LARGEST_OPTIONS || size % sizeof(int32_t))
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.size is %zu; start from the defaults of %s_init",
                    size, type);
    for (size_t i = our_size; i < size; ++i)
        if (((const char *)given)[i])
            return FAIL(error, RESLA_ERROR_ARGUMENT,
                        "options.size is %zu, and a field newer than this library (%s) is set", size,
                        resla_version());
    memcpy(options, given, size < our_size ? size : our_size);
    return RESLA_OK;
}

static resla_status check_flags(uint32_t flags, uint32_t known, message *error)
{
    if (flags & ~known)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.flags has the unknown bits %#x", flags & ~known);
    return RESLA_OK;
}

static resla_status check_reserved(uint32_t reserved, message *error)
{
    if (reserved)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.reserved is %#x; it must be zero", reserved);
    return RESLA_OK;
}

static resla_status check_initialized(bool initialized, const char *type, message *error)
{
    if (!initialized)
        return FAIL(error, RESLA_ERROR_ARGUMENT,
                    "options has zeros for its defaults; call %s_init before setting its fields", type);
    return RESLA_OK;
}

static resla_status check_devices(const resla_options *options, message *error)
{
    if (options->device < -1)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.device is %d; expected -1 or a device",
                    options->device);
    if (options->device_count > RESLA_MOST_DEVICES ||
        (options->device_count > 0) != (options->devices != NULL))
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.device_count is %zu; expected %s options.devices",
                    options->device_count, options->devices ? "1 to 16 with" : "0 without");
    if (options->devices && options->device >= 0)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.device and options.devices are both set");
    for (size_t i = 0; options->devices && i < options->device_count; ++i)
        if (options->devices[i] < 0)
            return FAIL(error, RESLA_ERROR_ARGUMENT, "options.devices[%zu] is negative", i);
    return RESLA_OK;
}

resla_status options_read_context(resla_options *options, const resla_options *given, message *error)
{
    resla_options_init(options);
    TRY(overlay(options, sizeof *options, "resla_options", given, error));
    TRY(check_flags(options->flags, RESLA_ALLOW_DOWNLOAD | RESLA_START_WHEN_NEEDED, error));
    if ((unsigned)options->backend > RESLA_BACKEND_HOST)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.backend is %d, which is no back end",
                    (int)options->backend);
    TRY(check_devices(options, error));
    if (!options->allocator.allocate != !options->allocator.free)
        return FAIL(error, RESLA_ERROR_ARGUMENT,
                    "options.allocator.%s is NULL, but the other function is set",
                    options->allocator.free ? "allocate" : "free");
    if (options->plan_cache_size < 0)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.plan_cache_size is negative");
    if (options->multiprocessor_limit < 0)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.multiprocessor_limit is negative; 0 is no limit");
    return options->backend == RESLA_BACKEND_DEFAULT ? backend_from_environment(&options->backend, error)
                                                     : RESLA_OK;
}

static resla_status check_range(const char *field, int32_t value, int32_t most, message *error)
{
    if (value < 0 || value > most)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.%s is %d; expected 0 to %d", field, value, most);
    return RESLA_OK;
}

static resla_status check_limit(const char *field, double value, message *error)
{
    if (isnan(value))
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.%s is NaN; a negative number turns it off", field);
    return RESLA_OK;
}

static const char *unless_auto(const char *method)
{
    return method && strcasecmp(method, "auto") == 0 ? NULL : method;
}

resla_status options_read_fft(fft_options *options, const fft_options *given, message *error)
{
    enum { BOTH_WEIGHTS = FFT_ORTHOGONALIZE | FFT_NO_ORTHOGONALIZE };
    fft_options_init(options);
    TRY(overlay(options, sizeof *options, "fft_options", given, error));
    TRY(check_flags(options->flags, FFT_OVERWRITE_INPUT | FFT_CALLER_WORKSPACE | BOTH_WEIGHTS, error));
    if ((options->flags & BOTH_WEIGHTS) == BOTH_WEIGHTS)
        return FAIL(error, RESLA_ERROR_ARGUMENT,
                    "options.flags has both FFT_ORTHOGONALIZE and FFT_NO_ORTHOGONALIZE");
    options->method = unless_auto(options->method);
    return check_range("norm", (int32_t)options->norm, FFT_NORM_FORWARD, error);
}

resla_status options_read_conv(conv_options *options, const conv_options *given, message *error)
{
    conv_options_init(options);
    TRY(overlay(options, sizeof *options, "conv_options", given, error));
    TRY(check_flags(options->flags, CONV_CORRELATE | CONV_CALLER_WORKSPACE | CONV_INTEGERS, error));
    TRY(check_reserved(options->reserved, error));
    options->method = unless_auto(options->method);
    return RESLA_OK;
}

/* Zeros are valid here and are not the defaults: they keep no triplet. A struct that ends before
 * `initialized` gives itself away by having nothing else. */
static bool lacks_defaults(const svd_options *o)
{
    return !o->initialized || (o->max_sweeps == 0 && o->max_rank == 0 && o->absolute_cutoff == 0 &&
                               o->relative_cutoff == 0 && o->max_discarded == 0);
}

static resla_status check_shift(const char *field, double value, message *error)
{
    if (!isfinite(value) || value < 0)
        return FAIL(error, RESLA_ERROR_ARGUMENT, "options.%s is %g; it must be finite, and zero or more",
                    field, value);
    return RESLA_OK;
}

resla_status options_read_fit(svd_options *options, const svd_options *given, message *error)
{
    svd_options_init(options);
    TRY(overlay(options, sizeof *options, "svd_options", given, error));
    TRY(check_initialized(!lacks_defaults(options), "svd_options", error));
    TRY(check_flags(options->flags,
                    SVD_OVERWRITE_INPUT | SVD_CALLER_WORKSPACE | SVD_ALLOW_VENDOR | SVD_RETRY_ON_HOST,
                    error));
    TRY(check_range("max_sweeps", options->max_sweeps, MAX_ITERATIONS, error));
    TRY(check_limit("absolute_cutoff", options->absolute_cutoff, error));
    TRY(check_limit("relative_cutoff", options->relative_cutoff, error));
    TRY(check_limit("max_discarded", options->max_discarded, error));
    TRY(check_shift("ridge", options->ridge, error));
    TRY(check_range("oversampling", options->oversampling, INT32_MAX, error));
    TRY(check_range("power_iterations", options->power_iterations, MAX_ITERATIONS, error));
    options->method = unless_auto(options->method);
    return RESLA_OK;
}

resla_status options_read_svd(svd_options *options, const svd_options *given, message *error)
{
    TRY(options_read_fit(options, given, error));
    if (options->ridge != 0)
        return FAIL(error, RESLA_ERROR_ARGUMENT,
                    "options.ridge is %g, but only svd_lstsq and the pseudo-inverses take a ridge",
                    options->ridge);
    return RESLA_OK;
}

resla_status options_read_thresholds(svd_thresholds *thresholds, const svd_thresholds *given, message *error)
{
    svd_thresholds_init(thresholds);
    resla_status status = overlay(thresholds, sizeof *thresholds, "svd_thresholds", given, error);
    if (status == RESLA_OK)
        status = check_flags(thresholds->flags, SVD_MARCHENKO_PASTUR, error);
    if (status == RESLA_OK)
        status = check_reserved(thresholds->reserved, error);
    if (status != RESLA_OK) { /* Those speak of "options". */
        const message reason = *error;
        message_set(error, "thresholds%s", strchr(reason.text, '.'));
    }
    return status;
}

resla_status options_read_eigh(eigh_options *options, const eigh_options *given, message *error)
{
    eigh_options_init(options);
    TRY(overlay(options, sizeof *options, "eigh_options", given, error));
    TRY(check_initialized(options->initialized, "eigh_options", error));
    TRY(check_flags(options->flags, EIGH_UPPER | EIGH_CALLER_WORKSPACE | EIGH_LARGEST, error));
    TRY(check_reserved(options->reserved, error));
    TRY(check_shift("shift", options->shift, error));
    TRY(check_shift("relative_shift", options->relative_shift, error));
    TRY(check_limit("absolute_cutoff", options->absolute_cutoff, error));
    TRY(check_limit("relative_cutoff", options->relative_cutoff, error));
    options->method = unless_auto(options->method);
    return RESLA_OK;
}

resla_status options_read_qr(qr_options *options, const qr_options *given, message *error)
{
    qr_options_init(options);
    TRY(overlay(options, sizeof *options, "qr_options", given, error));
    TRY(check_initialized(options->initialized, "qr_options", error));
    TRY(check_flags(options->flags, QR_CALLER_WORKSPACE, error));
    TRY(check_reserved(options->reserved, error));
    options->method = unless_auto(options->method);
    return RESLA_OK;
}

truncation options_truncation(const svd_options *options)
{
    return (truncation){options->max_rank, options->absolute_cutoff, options->relative_cutoff,
                        options->max_discarded};
}
