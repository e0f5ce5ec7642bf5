target_sources(resla PRIVATE array.c conv_arrays.c conv_method.c dtype.c engine.c error.c fft_route.c overlap.c
  overlap_set.c planning.c progress.c spectral.c view.c)
target_sources(resla PRIVATE call.c cause.c history.c hooks.c ledger.c)
target_sources(resla PRIVATE arena.c crew.c flow.c flow_plan.c lanes.c ring.c staging.c threads.c)
if(RESLA_CUDA)
  target_sources(resla PRIVATE device.c facts.c gateway.c ranges.c session.c streams.c trace.c)
  target_link_libraries(resla PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusolver ${CMAKE_DL_LIBS})

  # CUPTI is loaded only when it is asked for, so the library needs its header and name but does not link it.
  set(cupti_hints ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
  find_path(RESLA_CUPTI_INCLUDE_DIR cupti.h HINTS ${cupti_hints} PATH_SUFFIXES include REQUIRED)
  find_library(RESLA_CUPTI_LIBRARY cupti HINTS ${cupti_hints} PATH_SUFFIXES lib64 REQUIRED)
  cmake_path(GET RESLA_CUPTI_LIBRARY PARENT_PATH cupti_directory)
  target_include_directories(resla SYSTEM PRIVATE ${RESLA_CUPTI_INCLUDE_DIR})
  set_property(TARGET resla APPEND PROPERTY BUILD_RPATH ${cupti_directory})
  set_property(TARGET resla APPEND PROPERTY INSTALL_RPATH ${cupti_directory})
else()
  target_sources(resla PRIVATE no_cuda.c)
endif()
