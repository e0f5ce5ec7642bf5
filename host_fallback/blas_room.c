#define _GNU_SOURCE
#include "host_fallback/blas_room.h"

#include <cblas.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* A little over OpenBLAS's BUFFER_SIZE on x86-64. */
enum { BUFFER_MIB = 129 };

bool blas_has_room(int threads)
{
    const size_t size = (size_t)threads * BUFFER_MIB << 20;
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

resla_status blas_prepare(message *error)
{
    static atomic_bool prepared;
    if (atomic_load(&prepared))
        return RESLA_OK;
    if (!blas_has_room(1))
        return FAIL(error, RESLA_ERROR_MEMORY, "out of host memory for OpenBLAS's buffer of %d MiB",
                    BUFFER_MIB);
    /* Unlike gemm, it takes the buffer at any size. */
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, 1, 1, 1, &(double){1}, 1,
                &(double){1}, 1);
    atomic_store(&prepared, true);
    return RESLA_OK;
}
