/* A stand-in for libcupti. Beside CUPTI's own functions and cudaGetDeviceCount, it has these to play the
 * driver's part.
 *
 *     MOCK_CUPTI_FAULT   "taken": subscribing fails; "enable" or "flush": that call does;
 *                        "calls": runtime calls have no records;
 *                        "old": it is CUDA 12.6's, which counts no batches */
#ifndef RESLA_TESTS_PROF_MOCK_CUPTI_H
#define RESLA_TESTS_PROF_MOCK_CUPTI_H

#include "perf/prof/records.h"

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

/* A runtime call's callbacks, and its record. A reset discards the records that were not flushed. */
void mock_call(CUpti_CallbackId id);

/* A runtime call that makes one record of `count` copies. */
void mock_copy(uint8_t kind, uint64_t bytes, uint64_t count);

void mock_drop(size_t records);

/* As a profiler inside the program, which takes the records without subscribing. */
void mock_divert(void);

#endif
