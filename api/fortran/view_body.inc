! The body of views.f90's array_f32 and the rest: makes `view` of `a`, whose type is `dtype`.
integer(c_int64_t) :: l(rank(a)), n(rank(a)) ! the first index and the next, along each axis

view = packed(dtype, shape(a, c_int64_t))
if (size(a, kind=c_int64_t) == 0) return
l = lbound(a, kind=c_int64_t)
n = min(l + 1, ubound(a, kind=c_int64_t))
select rank (a)
rank (1)
    call measure_strides(view, storage_size(a), c_loc(a(l(1))), [c_loc(a(n(1)))])
rank (2)
    call measure_strides(view, storage_size(a), c_loc(a(l(1), l(2))), [c_loc(a(n(1), l(2))), &
            c_loc(a(l(1), n(2)))])
rank (3)
    call measure_strides(view, storage_size(a), c_loc(a(l(1), l(2), l(3))), [c_loc(a(n(1), l(2), l(3))), &
            c_loc(a(l(1), n(2), l(3))), c_loc(a(l(1), l(2), n(3)))])
rank (4)
    call measure_strides(view, storage_size(a), c_loc(a(l(1), l(2), l(3), l(4))), &
            [c_loc(a(n(1), l(2), l(3), l(4))), c_loc(a(l(1), n(2), l(3), l(4))), &
            c_loc(a(l(1), l(2), n(3), l(4))), c_loc(a(l(1), l(2), l(3), n(4)))])
rank default
    view%data = c_loc(a)
    if (.not. is_contiguous(a)) view%dtype = 0
end select
