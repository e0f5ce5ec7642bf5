/* What the lanes of a warp do together. */
#pragma once

#include <cstdint>
#include <vector_types.h>

#pragma GCC visibility push(default)

namespace emulator
{

uint64_t shuffle(uint64_t own, unsigned source);
unsigned ballot(bool yes);
unsigned warp_maximum(unsigned own);

/* PTX's mma, of shapes m16n8k4 and m16n8k16. Sums are rounded, where the FP16 tensor cores truncate. */
void mma_f64(double (&sum)[4], double upper, double lower, double b);
void mma_f16(float (&sum)[4], uint4 a, unsigned b_first, unsigned b_later);

} // namespace emulator

#pragma GCC visibility pop
