if(NOT RESLA_CUDA)
  return()
endif()

set(base base/dtype.c base/error.c base/view.c)
set(device device/canary.c device/cuda_driver.c device/driver_context.c device/launch.c)
list(TRANSFORM base PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
list(TRANSFORM device PREPEND ${PROJECT_SOURCE_DIR}/runtime/)

# cuSOLVER's conventions. They take only the headers of libresla and CUDA: see module.h.
add_library(resla_cusolver_calls OBJECT call.c ${base})
target_include_directories(resla_cusolver_calls PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api/include)
target_include_directories(resla_cusolver_calls SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(resla_cusolver_calls PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

add_library(resla_cusolver_solver MODULE companion.c finish.cu solve.c ../stand_in/pool.c ${device})
target_link_libraries(resla_cusolver_solver PRIVATE resla_cusolver_calls resla CUDA::cudart_static)
if(RESLA_EMULATOR)
  emulate_kernels(resla_cusolver_solver)
endif()

add_library(resla_cusolver SHARED entry_eigh.c entry_objects.c entry_svd.c real.c records.c serve.c
  ../stand_in/report.c)
add_library(resla::cusolver ALIAS resla_cusolver)
add_dependencies(resla_cusolver resla_cusolver_solver)
target_compile_definitions(resla_cusolver PRIVATE RESLA_CUSOLVER_MODULE="$<TARGET_FILE_NAME:resla_cusolver_solver>")
target_link_libraries(resla_cusolver PRIVATE $<BUILD_INTERFACE:resla_cusolver_calls>)
set_target_properties(resla_cusolver PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  EXPORT_NAME cusolver BUILD_RPATH $ORIGIN)

# They are never unloaded, since their contexts and kernels last as long as the process.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(target resla_cusolver resla_cusolver_solver)
  target_link_options(${target} PRIVATE ${resla_no_undefined} LINKER:-z,nodelete LINKER:--version-script=${exports})
endforeach()
set_target_properties(resla_cusolver_calls resla_cusolver resla_cusolver_solver PROPERTIES POSITION_INDEPENDENT_CODE ON
  LINK_DEPENDS ${exports})
