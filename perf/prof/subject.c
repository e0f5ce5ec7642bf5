/* resla-subject: a program to profile. It uploads once, computes on the device, and downloads once. */
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <resla/resla.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIP = 77, TAPS = 16, TRIPLETS = 8 };

typedef struct subject {
    const char *name;
    enum { SVD, RAMP, TRUNCATED, EIGH, QR, FFT, CONV } kind;
    const char *method;
    int64_t batch, m, n; /* of float matrices; or of complex signals, with n = 2 floats an entry */
} subject;

static const subject subjects[] = {{"fused", SVD, "fused", 100, 16, 16},
                                   {"gram", SVD, "gram", 1, 4000, 64},
                                   {"bidiagonal", SVD, "bidiagonal", 4, 128, 128},
                                   {"jacobi", SVD, "jacobi", 2, 200, 200},
                                   {"randomized", TRUNCATED, "randomized", 1, 1000, 500},
                                   {"gesvd", SVD, "gesvd", 1, 400, 200},
                                   {"gesvdj", SVD, "gesvdj", 1, 400, 200},
                                   {"gesvdjBatched", SVD, "gesvdjBatched", 100, 16, 16},
                                   {"gesvdp", SVD, "gesvdp", 1, 400, 200},
                                   {"ramp", RAMP, NULL, 1, 40000, 232},
                                   {"ramp-gesvd", RAMP, "gesvd", 1, 40000, 232},
                                   {"eigh-fused", EIGH, "fused", 100, 16, 16},
                                   {"eigh-tridiagonal", EIGH, "tridiagonal", 2, 200, 200},
                                   {"qr-fused", QR, "fused", 100, 32, 32},
                                   {"qr-householder", QR, "householder", 2, 300, 200},
                                   {"qr-cholesky", QR, "cholesky", 1, 4000, 64},
                                   {"fft", FFT, NULL, 64, 1024, 2},
                                   {"conv-fused", CONV, "fused", 64, 1024, 2},
                                   {"conv-direct", CONV, "direct", 64, 1024, 2},
                                   {"conv-cufft", CONV, "cufft", 64, 1024, 2}};
enum { SUBJECTS = sizeof subjects / sizeof *subjects };

static resla_context *ctx;

static void check(resla_status status)
{
    if (status != RESLA_OK)
        errx(status == RESLA_ERROR_NO_DEVICE ? EXIT_SKIP : EXIT_FAILURE, "%s", resla_last_error(ctx));
}

static _Noreturn void usage(int status)
{
    FILE *out = status ? stderr : stdout;
    fputs("usage: resla-subject NAME [--repeat N] [--extra-copy] [--trace]\n"
          "  --repeat N    compute N times between the upload and the download\n"
          "  --extra-copy  plant one more download\n"
          "  --trace       try resla_trace_begin, and print what it says\n"
          "NAME is one of:",
          out);
    for (int i = 0; i < SUBJECTS; i++)
        fprintf(out, " %s", subjects[i].name);
    fputc('\n', out);
    exit(status);
}

static int64_t triplets(const subject *job)
{
    return job->kind == TRUNCATED ? TRIPLETS : job->n;
}

/* All of the results lie in `out`, one after another. eigh and QR use the places of the SVD's factors. */
static resla_status compute(const subject *job, const float *in, const float *out)
{
    const int64_t batch = job->batch, m = job->m, n = job->n, k = triplets(job);
    if (job->kind == FFT || job->kind == CONV) {
        const resla_array x = resla_array_rowmajor(in, RESLA_C64, 2, (int64_t[]){batch, m}),
                          filter = resla_array_rowmajor(in, RESLA_C64, 2, (int64_t[]){1, TAPS}),
                          y = resla_array_rowmajor(out, RESLA_C64, 2, (int64_t[]){batch, m});
        conv_options options;
        conv_options_init(&options);
        options.method = job->method;
        return job->kind == FFT ? fft_compute(ctx, &x, &y, 1, NULL, FFT_FORWARD, NULL)
                                : conv_compute(ctx, &x, &filter, &y, 1, NULL, CONV_CIRCULAR, &options);
    }
    const resla_matrix a = resla_colmajor(in, RESLA_F32, m, n, batch),
                       u = resla_colmajor(out, RESLA_F32, m, k, batch),
                       vh = resla_colmajor(out + batch * m * k, RESLA_F32, k, n, batch),
                       s = resla_colmajor(out + batch * (m + n) * k, RESLA_F32, k, 1, batch);
    if (job->kind == EIGH) {
        eigh_options options;
        eigh_options_init(&options);
        options.method = job->method;
        return eigh_compute(ctx, &a, &s, &u, NULL, &options);
    }
    if (job->kind == QR) {
        qr_options options;
        qr_options_init(&options);
        options.method = job->method;
        return qr_compute(ctx, &a, &u, &vh, NULL, &options);
    }
    svd_options options;
    svd_options_init(&options);
    options.method = job->method;
    return svd_compute(ctx, &a, &u, &s, &vh, NULL, &options);
}

static void fill(const subject *job, float *entries, size_t count)
{
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        const int64_t r = (int64_t)i % job->m, c = (int64_t)i / job->m;
        state = 1664525 * state + 1013904223;
        entries[i] =
            job->kind == RAMP ? (float)(c + r * r) * sqrtf((float)(c + r)) : (float)state * 0x1p-31F - 1;
    }
}

static void run(const subject *job, long repeats, bool extra_copy)
{
    const size_t inputs = (size_t)(job->batch * job->m * job->n),
                 outputs =
                     job->kind >= FFT ? inputs : (size_t)(job->batch * (job->m + job->n + 1) * triplets(job));
    float *host = calloc(inputs + outputs, sizeof *host);
    if (!host)
        err(EXIT_FAILURE, "%s", job->name);
    fill(job, host, inputs);
    void *in = NULL, *out = NULL;
    check(resla_alloc(ctx, &in, inputs * sizeof *host));
    check(resla_alloc(ctx, &out, outputs * sizeof *host));
    check(resla_copy(ctx, in, host, inputs * sizeof *host));
    for (long i = 0; i < repeats; i++)
        check(compute(job, in, out));
    if (extra_copy)
        check(resla_copy(ctx, host, out, sizeof *host));
    check(resla_synchronize(ctx));
    check(resla_copy(ctx, host, out, outputs * sizeof *host));
    check(resla_free(ctx, in));
    check(resla_free(ctx, out));
    free(host);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"repeat", required_argument, NULL, 'r'},
                                            {"extra-copy", no_argument, NULL, 'x'},
                                            {"trace", no_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    long repeats = 1;
    bool extra_copy = false, trace = false;
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *end = "";
        if (letter == 'r')
            repeats = strtol(optarg, &end, 10);
        if (letter == 'h' || letter == '?' || *end || repeats < 1)
            usage(letter == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        extra_copy |= letter == 'x';
        trace |= letter == 't';
    }
    int chosen = 0;
    while (chosen < SUBJECTS && (argc - optind != 1 || strcmp(argv[optind], subjects[chosen].name)))
        chosen++;
    if (chosen == SUBJECTS)
        usage(EXIT_USAGE);

    check(resla_create(&ctx, NULL));
    if (trace)
        printf("trace: %s\n", resla_trace_begin(ctx) == RESLA_OK ? "begun" : resla_last_error(ctx));
    run(&subjects[chosen], repeats, extra_copy);
    resla_destroy(ctx);
    return EXIT_SUCCESS;
}
