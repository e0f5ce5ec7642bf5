# What needs neither CUDA nor a command line.
add_library(resla_perf STATIC
  bench/bench.c bench/case.c bench/failure.c bench/input.c bench/job.c bench/memory.c bench/mixed.c bench/parallel.c
  bench/platform_host.c bench/progress.c bench/row.c
  ops/eigh.c ops/exact.c ops/factor_accuracy.c ops/factor_case.c ops/filter.c ops/fit.c ops/host.c ops/host_accuracy.c
  ops/image.c ops/list.c ops/pca.c ops/plain.c ops/polar.c ops/probes.c ops/qr.c ops/signal.c ops/signal_accuracy.c
  ops/solution.c ops/svd.c ops/svd_accuracy.c ops/svd_case.c ops/table.c
  peers/copies_peer.c peers/drivers.c peers/peer.c peers/peer_accuracy.c peers/peer_choice.c peers/peers_host.c
  sweep_large.c sweep_point.c sweep_report.c sweep_squares.c)
target_link_libraries(resla_perf PUBLIC resla_testing Threads::Threads)

add_executable(resla-perf
  crossover.c crossover_point.c crossover_report.c main.c suite.c usage.c
  report/compare.c report/record.c report/report.c)
target_link_libraries(resla-perf PRIVATE resla_perf)
if(RESLA_CUDA)
  target_sources(resla-perf PRIVATE peers/cufft_peer.c peers/multiply.cu peers/peers_cuda.c bench/platform_cuda.c)
  target_link_libraries(resla-perf PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cufft CUDA::cusolver ${CMAKE_DL_LIBS})
  # With a CUDA source, CMake takes the toolkit's directory for a system one and leaves it off the run path.
  set_target_properties(resla-perf PROPERTIES CUDA_RUNTIME_LIBRARY Static BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  set_property(TARGET resla-perf APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
else()
  target_sources(resla-perf PRIVATE bench/platform_absent.c)
endif()
install(TARGETS resla-perf)

if(RESLA_TESTS)
  # Small cases that reach every peer, job and order, both orientations, and the checks by sample and panel.
  add_test(NAME perf COMMAND resla-perf --tsv topk-2x300x520-c64-k5-graded
    svd-1x300x20-f32-ramp svd-2x20x300-c128-graded svd-50x8x6-f64
           svd-2x20x300-c64-fullu svd-1x2100x4-f32-fullu svd-2x2100x4-c64-fullu-rowmajor svd-20x60x30-c64-rowmajor
           svd-20x9x40-f32-values svd-1x40x9-f64-uonly-rowmajor svd-20x5x7-c128-vhonly svd-1x520x530-c64)
  add_test(NAME perf-quick COMMAND resla-perf --tsv --quick svd-1x900x130-f64-graded svd-1x700x300-f32 svd-2x20x30-c64)
  set(signals fft-70x48-c64 fft-3x4x6x37-c128 dct-9x50-f32 dct-2x4x6x10-f64-type3
              fft-2x12x35-f64 conv-5x64-c64 conv-3x300-f32-k7 conv2d-3x20x31-f32-k6 conv2d-1x9x40-c128-k13
      image-2x20x31-u8x4-k6 image-1x40x50-u16x4-k19)
  add_test(NAME perf-signals COMMAND resla-perf --tsv ${signals})
  add_test(NAME perf-host COMMAND resla-perf --tsv host-1x3000x40-f32 host-3x90x200-c64-rowmajor
           host-20000x16x16-f32-16MiB host-9000x16x16-f64-16MiB-pageable-twice)
  add_test(NAME perf-linalg COMMAND resla-perf --tsv list-40x48x20-c64 pinv-3x40x9-c128 lstsq-5x60x8-f32-k3-rowmajor
           polar-3x9x40-f64 rotation-2000x3x3-f32 filter-2x60x40-f32-k5 rebuild-2x60x40-c64-k5 pca-2x300x20-f32-k4)
  set(factors eigh-50x8x8-f32 eigh-3x40x40-c128-rowmajor eigh-2x20x20-c64-values eigh-1x130x130-f64-graded
      qr-50x8x6-f32 qr-2x9x40-c64-rowmajor qr-2x40x9-c128-full qr-2x30x20-f64-ronly qr-1x900x70-f32-graded)
  add_test(NAME perf-factors COMMAND resla-perf --tsv --quick --no-peer ${factors})
  # An error of a thousand eps or more, or none that is a number, fails.
  set_tests_properties(perf perf-quick perf-factors perf-host perf-linalg perf-signals PROPERTIES
                       FAIL_REGULAR_EXPRESSION "\t(-?nan|inf|[0-9][0-9][0-9][0-9]+\\.[0-9]+)\n")
  # Well conditioned, since gesvda loses orthogonality as the square of the condition number.
  add_test(NAME perf-peers COMMAND resla-perf --check-peer --peer all svd-2x8x30-c128 svd-2x30x8-c64-rowmajor)
  add_test(NAME perf-signal-peers COMMAND resla-perf --check-peer ${signals})
  set_tests_properties(perf-signals perf-signal-peers PROPERTIES SKIP_REGULAR_EXPRESSION "has no FFTW")
  # The last figure on a line is the peer's error, which has an exponent from a thousand eps on.
  set_tests_properties(perf-peers perf-signal-peers PROPERTIES
                       FAIL_REGULAR_EXPRESSION "(nan|inf|e\\+[0-9]+)  [a-z]+\n|left out|did not converge")
  # Only a peer that the toolkit lacks may be left out.
  add_test(NAME perf-factor-peers COMMAND resla-perf --check-peer --peer all ${factors})
  set_tests_properties(perf-factor-peers PROPERTIES
                       FAIL_REGULAR_EXPRESSION "(nan|inf|e\\+[0-9]+)  [a-z]+\n|left out(,| \\([^a])|did not converge")
  # The sweeps judge their own errors.
  add_test(NAME perf-sweep COMMAND resla-perf --sweep x7x7-f32 x32x32-c128 x33x33-c128)
  add_test(NAME perf-sweep-large COMMAND resla-perf --sweep-large x130x130 x753x251-f32 x6400x64-f64)
  set_tests_properties(perf-sweep perf-sweep-large PROPERTIES FAIL_REGULAR_EXPRESSION "left out")
  set_tests_properties(perf perf-quick perf-host perf-linalg perf-signals perf-peers perf-signal-peers perf-sweep perf-sweep-large
                       perf-factors perf-factor-peers PROPERTIES LABELS gpu)
  foreach(part memory peers save compare malformed progress plot host list linalg factors peerless crossover sweep)
    add_test(NAME perf-run-${part} COMMAND ${PROJECT_SOURCE_DIR}/tests/perf/check $<TARGET_FILE:resla-perf> ${part})
    set_tests_properties(perf-run-${part} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  foreach(name planted large)
    add_executable(test-perf-${name} ${PROJECT_SOURCE_DIR}/tests/perf/${name}.c)
    target_link_libraries(test-perf-${name} PRIVATE resla_perf)
    add_test(NAME perf-${name} COMMAND test-perf-${name})
    set_tests_properties(perf-${name} PROPERTIES ENVIRONMENT RESLA_BACKEND=host)
  endforeach()
endif()
