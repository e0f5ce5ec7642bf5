# CUPTI is loaded only when it is asked for, so Resla needs its headers, folder and soname, but does not link it.
set(cupti_hints ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
find_path(RESLA_CUPTI_INCLUDE_DIR cupti.h HINTS ${cupti_hints} PATH_SUFFIXES include REQUIRED)
find_library(RESLA_CUPTI_LIBRARY cupti HINTS ${cupti_hints} PATH_SUFFIXES lib64 REQUIRED)
cmake_path(GET RESLA_CUPTI_LIBRARY PARENT_PATH RESLA_CUPTI_DIRECTORY)

set(RESLA_CUPTI_SOVERSION ${CUDAToolkit_VERSION_MAJOR})
if(RESLA_CUPTI_SOVERSION EQUAL 11)
  set(RESLA_CUPTI_SOVERSION 11.8)
endif()

add_library(resla-cupti-headers INTERFACE)
target_include_directories(resla-cupti-headers INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(resla-cupti-headers SYSTEM INTERFACE ${RESLA_CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
