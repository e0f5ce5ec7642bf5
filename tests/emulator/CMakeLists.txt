# The runs on the emulated card. card.cmake builds the card itself.
add_executable(test-emulator card_test.cu)
target_link_libraries(test-emulator PRIVATE emulated-card PkgConfig::RESLA_CHECK)
emulate_kernels(test-emulator)
add_test(NAME emulator COMMAND test-emulator)

# add_emulated_test(NAME CARD[-PROFILE] PROGRAM [VARIABLE=VALUE...])
function(add_emulated_test name card program)
  string(REPLACE - ";RESLA_DEVICE_PROFILE=" settings RESLA_EMULATED_CARD=${card})
  add_test(NAME emulated-${name} COMMAND ${program})
  set(environment RESLA_BACKEND=cuda RESLA_REQUIRE_GPU=1 OPENBLAS_NUM_THREADS=1 RESLA_DEVICE_PROFILE=default ${settings} ${ARGN})
  set_tests_properties(emulated-${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

# The cards share the iterations of every test. A sanitizer is several times slower, so under one each does a part
# of its share.
set(cards k40 t4 geforce h100 h100-small)
set(shards 5)
if(RESLA_SANITIZE)
  set(shards 45)
endif()
foreach(card IN LISTS cards)
  list(FIND cards ${card} shard)
  add_emulated_test(${card} ${card} resla-tests RESLA_TEST_SHARDS=${shards} RESLA_TEST_SHARD=${shard})
  if(NOT RESLA_SANITIZE)
    add_emulated_test(${card}-faults ${card} test-faults RESLA_TEST_SHARDS=${shards} RESLA_TEST_SHARD=${shard})
  endif()
endforeach()

# The T4's kernels are among the GeForce's and the K40's.
list(REMOVE_ITEM cards t4)
foreach(card IN LISTS cards)
  list(FIND cards ${card} shard)
  if(RESLA_SANITIZE)
    set(share RESLA_TEST_SHARDS=5 RESLA_TEST_SHARD=${shard})
  endif()
  add_emulated_test(${card}-kernels ${card} resla-tests CK_RUN_SUITE=kernels ${share})
endforeach()

foreach(name clutter denoise)
  add_executable(example-${name} ${PROJECT_SOURCE_DIR}/examples/${name}.c)
  target_link_libraries(example-${name} PRIVATE resla::resla m)
  add_emulated_test(example-${name} h100 example-${name})
endforeach()
