add_executable(test-cli main.c market_test.c npy_test.c program_test.c support.c)
target_link_libraries(test-cli PRIVATE resla-cli-readers resla_testing PkgConfig::RESLA_CHECK)
# The tests look for the program beside themselves, so that the build folder can be moved.
add_dependencies(test-cli resla-cli)
add_test(NAME cli COMMAND test-cli)
