# An outside project, in C only. It takes Resla from RESLA_URL at RESLA_COMMIT, or else as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(RESLA_URL)
  include(FetchContent)
  FetchContent_Declare(resla GIT_REPOSITORY ${RESLA_URL} GIT_TAG ${RESLA_COMMIT})
  FetchContent_MakeAvailable(resla)
else()
  find_package(resla 0.1 REQUIRED)
endif()

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE resla::resla)

add_executable(lapacke-user lapacke_user.c)
target_link_libraries(lapacke-user PRIVATE resla::lapack lapacke)

if(TARGET resla::mpi)
  add_executable(mpi-user mpi_user.c)
  target_link_libraries(mpi-user PRIVATE resla::mpi)
endif()
