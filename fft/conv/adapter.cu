/* The passes of fft/common/conv_adapter.h. A group of threads owns a piece of a row. */
#include "fft/common/kernels.cuh"
#include "fft/common/tuning.h"

extern "C" {
#include "fft/fft.h"
}

namespace
{

constexpr int THREADS = 256; /* in a block */
constexpr int EACH = 32;     /* a thread does elements <= EACH of a row */

__global__ void __launch_bounds__(THREADS, 4) pass_kernel(conv_pass pass, int group, int64_t pieces)
{
    const int groups = THREADS / group;
    for (int64_t i = int64_t(blockIdx.x) * groups + threadIdx.x / group; i < conv_pass_rows(&pass) * pieces;
         i += int64_t(gridDim.x) * groups) {
        const int64_t row = i / pieces, left = (i - row * pieces) * group * EACH;
        conv_pass_row(&pass, row, left + threadIdx.x % group, min(left + group * EACH, pass.width), group);
    }
}

double cycles(double elements, double bytes, const device_caps *caps)
{
    return fmax(elements * ADAPTER_ELEMENT_CYCLES, bytes / CONV_BYTES_A_CYCLE) +
           CONV_LAUNCH_CYCLES * caps->multiprocessors;
}

void run(device *gpu, const conv_pass *pass)
{
    const int group = int(doubled_to(1, min64(ceil_div(pass->width, CONV_PASS_BURST), WARP)));
    const int64_t pieces = ceil_div(pass->width, group * EACH);
    launch_on({gpu->stream}, pass_kernel,
              {filling_blocks(conv_pass_rows(pass) * pieces * group, THREADS), THREADS}, *pass, group,
              pieces);
}

} // namespace

const conv_adapter gpu_conv_adapter = {cycles, run};
