/* The steps that resla svd and resla-mpi svd share. */
#ifndef RESLA_CLI_JOB_H
#define RESLA_CLI_JOB_H

#include "api/cli/measure.h"
#include "api/cli/output.h"
#include "api/cli/request.h"

typedef struct job {
    const svd_request *request;
    const char *name; /* of the input, for messages */
    input in;
    bool maps_input;
    resla_matrix results[OUTPUT_COUNT]; /* row-major, which is .npy's usual order */
    mapping input_map, result_maps[OUTPUT_COUNT];
    svd_info *info;
    resla_context *ctx;
    measurements measured;
    output out;
} job;

/* Reads the input's header and shapes the results. Whatever happens, job_close must follow. */
bool job_open(job *j, const svd_request *request, failure *why);
void job_close(job *j);

/* Each puts the input's name before the text and returns false. The second takes memory_holds's text. */
bool job_blame_input(const job *j, failure *why);
bool job_blame_size(const job *j, failure *why);

bool job_succeeded(const job *j, resla_status status, failure *why);

/* NULL if the request skips it. */
const resla_matrix *job_result(const job *j, int which);

/* Empty matrices cannot fail, and a small file can declare any number of them. */
int64_t job_info_count(const job *j);

/* The most memory that the input and `solving_bytes`, which come after it is read, take together. */
double job_peak_bytes(const job *j, double solving_bytes);

/* Maps or reads the entries, and allocates `info`. */
bool job_load(job *j, failure *why);

/* Begins the output, with disk space for the results as they are shaped now. */
bool job_reserve_files(job *j, failure *why);

/* Leaves out the triplets that no matrix keeps. */
void job_drop_truncated(job *j);

/* The files hold the results' data by now. */
bool job_publish(job *j, failure *why);

#endif
