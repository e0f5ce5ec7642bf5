/* The calls that the mock CUPTI sees, for whatever plays CUDA's part: a test, or the emulated card. */
#ifndef RESLA_TESTS_PROF_MOCK_DRIVER_H
#define RESLA_TESTS_PROF_MOCK_DRIVER_H

#include <cupti.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A runtime call's callbacks, and its record. A reset discards the records that were not flushed. */
void mock_call(CUpti_CallbackId id);

/* A driver call's callback. Returns the call's number. */
uint32_t mock_driver_call(const char *name);

/* A runtime call that makes one record of `count` copies. */
void mock_copy(uint8_t kind, uint64_t bytes, uint64_t count);

#ifdef __cplusplus
}
#endif

#endif
