/* A stand-in for libcupti. Beside CUPTI's own functions, it has these for tests to drive it.
 *
 *     MOCK_CUPTI_FAULT   "taken": subscribing fails; "enable" or "flush": that call does;
 *                        "calls": runtime calls have no records;
 *                        "old": it is CUDA 12.6's, which counts no batches */
#ifndef RESLA_TESTS_PROF_MOCK_CUPTI_H
#define RESLA_TESTS_PROF_MOCK_CUPTI_H

#include "perf/prof/records.h"
#include "tests/prof/mock_driver.h"

typedef union mock_record {
    CUpti_Activity any;
    copy_record copy;
    batch_record batch;
    kernel_record kernel;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityMemset4 set;
    CUpti_ActivityAPI call;
} mock_record;

/* Ignored unless its kind is enabled. Only a full buffer is delivered without a flush. */
void mock_emit(mock_record record);

void mock_drop(size_t records);

/* As a profiler inside the program, which takes the records without subscribing. */
void mock_divert(void);

#endif
