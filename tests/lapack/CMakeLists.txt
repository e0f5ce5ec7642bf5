add_executable(test-lapack main.c conventions_test.c cuda_program_test.c routing_test.c trial.c)
target_link_libraries(test-lapack PRIVATE resla_lapack resla_lapack_calls resla_harness)
set_target_properties(test-lapack PROPERTIES ENABLE_EXPORTS ON) # for xerbla_
foreach(backend host auto cuda)
  add_backend_test(lapack-${backend} ${backend} COMMAND test-lapack)
endforeach()

# The pool alone, over mock_cards.c in place of libresla and CUDA's driver.
set(pool_sources runtime/canary.c api/lapack/pool.c runtime/driver_context.c runtime/error.c)
list(TRANSFORM pool_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(test-lapack-pool mock_cards.c pool_test.c ${pool_sources})
target_include_directories(test-lapack-pool PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api/include)
target_link_libraries(test-lapack-pool PRIVATE PkgConfig::RESLA_CHECK Threads::Threads)
# Renamed and not wrapped, since a sanitizer's runtime needs the real one.
target_compile_definitions(test-lapack-pool PRIVATE dlsym=mock_dlsym)
add_test(NAME lapack-pool COMMAND test-lapack-pool)

# A sanitizer's runtime cannot be preloaded into a program that was built without it.
if(NOT RESLA_SANITIZE)
  add_library(resla_lapack_watcher MODULE watcher.c ${PROJECT_SOURCE_DIR}/api/lapack/entry.c)
  target_link_libraries(resla_lapack_watcher PRIVATE resla_lapack_calls)
  set_target_properties(resla_lapack_watcher PROPERTIES C_VISIBILITY_PRESET hidden)

  # Programs that know nothing of Resla, over LAPACKs with each width of integer.
  add_executable(lapack-module-host module_host.c)
  target_link_libraries(lapack-module-host PRIVATE ${CMAKE_DL_LIBS})
  find_library(RESLA_OPENBLAS64_LIBRARY NAMES openblas64 libopenblas64.so.0)
  set(lapack32 ${RESLA_OPENBLAS_LIBRARY})
  set(lapack64 ${RESLA_OPENBLAS64_LIBRARY})
  foreach(bits 32 64)
    add_test(NAME lapack-preload${bits} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-preload ${PROJECT_BINARY_DIR} ${bits})
    set_tests_properties(lapack-preload${bits} PROPERTIES SKIP_RETURN_CODE 77)
    if(lapack${bits})
      add_executable(lapack-client${bits} client.c)
      add_library(lapack-module${bits} MODULE client.c)
      foreach(target lapack-client${bits} lapack-module${bits})
        target_compile_definitions(${target} PRIVATE INTEGER=int${bits}_t)
        target_link_libraries(${target} PRIVATE ${lapack${bits}} m)
      endforeach()
    endif()
  endforeach()

  foreach(type s d c z)
    set(check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-xeigtst ${PROJECT_BINARY_DIR} ${type})
    add_backend_test(xeigtst${type}-host host ${check})
    add_backend_test(xeigtst${type}-cuda cuda ${check})
  endforeach()
  # The other two have both precisions, and both fields.
  set_property(TEST xeigtstd-cuda xeigtstc-cuda APPEND PROPERTY LABELS long)
  set_tests_properties(xeigtsts-cuda xeigtstz-cuda lapack-cuda PROPERTIES COST 2) # they are the longest
endif()
