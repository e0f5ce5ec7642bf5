add_library(resla_cli_testing STATIC files.c support.c)
target_link_libraries(resla_cli_testing PUBLIC resla-cli-readers resla_testing PkgConfig::RESLA_CHECK)

add_executable(test-cli format_test.c large_test.c main.c market_test.c npy_test.c program_test.c table_test.c)
target_link_libraries(test-cli PRIVATE resla_cli_testing)
# The tests look for the program beside themselves, so that the build folder can be moved.
add_dependencies(test-cli resla-cli)
add_test(NAME cli COMMAND test-cli)
