/* The structs' sizes, in the order of module_test.f90's. */
#include <resla/resla.h>

const size_t c_sizes[] = {sizeof(resla_matrix),  sizeof(resla_array), sizeof(resla_allocator),
                          sizeof(resla_options), sizeof(svd_info),    sizeof(svd_options),
                          sizeof(eigh_options),  sizeof(qr_options),  sizeof(fft_options),
                          sizeof(conv_options)};
