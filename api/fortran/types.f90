! The constants and structs of the C headers, which describe them. Unsigned members are signed here.
module resla_types
    use, intrinsic :: iso_c_binding
    implicit none

    ! ---- <resla/types.h> ----

    integer(c_int), parameter :: RESLA_OK = 0, RESLA_ERROR_ARGUMENT = 1, RESLA_ERROR_UNSUPPORTED = 2, &
            RESLA_ERROR_MEMORY = 3, RESLA_ERROR_NO_DEVICE = 4, RESLA_ERROR_DEVICE = 5, &
            RESLA_ERROR_NOT_FINITE = 6, RESLA_ERROR_NO_CONVERGENCE = 7, RESLA_ERROR_OVERFLOW = 8, &
            RESLA_ERROR_CAPTURE = 9, RESLA_ERROR_FORKED = 10, RESLA_ERROR_UNAVAILABLE = 11, &
            RESLA_ERROR_CANCELLED = 12, RESLA_ERROR_INDEFINITE = 13
    integer(c_int), parameter :: RESLA_F32 = 1, RESLA_F64 = 2, RESLA_C64 = 3, RESLA_C128 = 4, RESLA_U8 = 5, &
            RESLA_U16 = 6
    integer(c_int), parameter :: RESLA_MOST_AXES = 8

    type, bind(c) :: resla_matrix
        type(c_ptr) :: data
        integer(c_int) :: dtype
        integer(c_int32_t) :: flags
        integer(c_int64_t) :: rows, cols, batch
        integer(c_int64_t) :: row_stride, col_stride, batch_stride
    end type

    type, bind(c) :: resla_array
        type(c_ptr) :: data
        integer(c_int) :: dtype
        integer(c_int32_t) :: flags
        integer(c_int64_t) :: ndim
        integer(c_int64_t) :: shape(RESLA_MOST_AXES), strides(RESLA_MOST_AXES)
    end type

    ! ---- <resla/context.h> ----

    integer(c_int), parameter :: RESLA_BACKEND_DEFAULT = 0, RESLA_BACKEND_AUTO = 1, RESLA_BACKEND_CUDA = 2, &
            RESLA_BACKEND_HOST = 3
    integer(c_int), parameter :: RESLA_ALLOW_DOWNLOAD = 1, RESLA_START_WHEN_NEEDED = 2
    integer(c_int), parameter :: RESLA_MOST_DEVICES = 16
    integer(c_size_t), parameter :: RESLA_FREE_MEMORY = -1, RESLA_CACHE_BY_CARD = -2

    type, bind(c) :: resla_allocator
        type(c_funptr) :: allocate
        type(c_funptr) :: free
        type(c_ptr) :: user
    end type

    type, bind(c) :: resla_options
        integer(c_size_t) :: size
        integer(c_int) :: backend
        integer(c_int32_t) :: device
        integer(c_int32_t) :: plan_cache_size
        integer(c_int32_t) :: flags
        integer(c_size_t) :: plan_cache_bytes
        integer(c_size_t) :: memory_limit
        type(c_ptr) :: devices
        integer(c_size_t) :: device_count
        type(resla_allocator) :: allocator
        integer(c_int64_t) :: multiprocessor_limit
    end type

    ! ---- <resla/svd.h> ----

    integer(c_int), parameter :: SVD_OVERWRITE_INPUT = 1, SVD_CALLER_WORKSPACE = 2, SVD_ALLOW_VENDOR = 4, &
            SVD_RETRY_ON_HOST = 8

    type, bind(c) :: svd_info
        integer(c_int32_t) :: code
        integer(c_int32_t) :: sweeps
        integer(c_int64_t) :: rank
        real(c_double) :: discarded
    end type

    type, bind(c) :: svd_options
        integer(c_size_t) :: size
        type(c_ptr) :: method ! c_loc of a name that ends in c_null_char
        integer(c_int32_t) :: max_sweeps
        integer(c_int32_t) :: flags
        integer(c_int64_t) :: max_rank
        real(c_double) :: absolute_cutoff
        real(c_double) :: relative_cutoff
        real(c_double) :: max_discarded
        integer(c_int64_t) :: seed
        integer(c_int32_t) :: oversampling
        integer(c_int32_t) :: power_iterations
        integer(c_int64_t) :: initialized
        real(c_double) :: ridge
    end type

    ! ---- <resla/eigh.h> ----

    integer(c_int), parameter :: EIGH_UPPER = 1, EIGH_CALLER_WORKSPACE = 2, EIGH_LARGEST = 4

    type, bind(c) :: eigh_options
        integer(c_size_t) :: size
        type(c_ptr) :: method ! c_loc of a name that ends in c_null_char
        integer(c_int32_t) :: flags
        integer(c_int32_t) :: reserved
        real(c_double) :: shift
        real(c_double) :: relative_shift
        real(c_double) :: absolute_cutoff
        real(c_double) :: relative_cutoff
        integer(c_int64_t) :: initialized
    end type

    ! ---- <resla/qr.h> ----

    integer(c_int), parameter :: QR_CALLER_WORKSPACE = 2

    type, bind(c) :: qr_options
        integer(c_size_t) :: size
        type(c_ptr) :: method ! c_loc of a name that ends in c_null_char
        integer(c_int32_t) :: flags
        integer(c_int32_t) :: reserved
        integer(c_int64_t) :: initialized
    end type

    ! ---- <resla/fft.h> ----

    integer(c_int), parameter :: FFT_FORWARD = -1, FFT_INVERSE = 1
    integer(c_int), parameter :: FFT_NORM_BACKWARD = 0, FFT_NORM_ORTHO = 1, FFT_NORM_FORWARD = 2
    integer(c_int), parameter :: FFT_OVERWRITE_INPUT = 1, FFT_CALLER_WORKSPACE = 2, FFT_ORTHOGONALIZE = 4, &
            FFT_NO_ORTHOGONALIZE = 8

    type, bind(c) :: fft_options
        integer(c_size_t) :: size
        integer(c_int) :: norm
        integer(c_int32_t) :: flags
        type(c_ptr) :: method ! c_loc of a name that ends in c_null_char
    end type

    ! ---- <resla/conv.h> ----

    integer(c_int), parameter :: CONV_FULL = 1, CONV_SAME = 2, CONV_VALID = 3, CONV_CIRCULAR = 4, &
            CONV_CAUSAL = 5
    integer(c_int), parameter :: CONV_BORDER_ZERO = 0, CONV_BORDER_REPLICATE = 1, CONV_BORDER_REFLECT = 2, &
            CONV_BORDER_MIRROR = 3, CONV_BORDER_WRAP = 4
    integer(c_int), parameter :: CONV_CORRELATE = 1, CONV_CALLER_WORKSPACE = 2, CONV_INTEGERS = 4

    type, bind(c) :: conv_options
        integer(c_size_t) :: size
        type(c_ptr) :: method ! c_loc of a name that ends in c_null_char
        integer(c_int32_t) :: flags
        integer(c_int32_t) :: reserved
        integer(c_int) :: border
        integer(c_int32_t) :: channel_axis
        integer(c_int64_t) :: passed_channels
    end type
end module
