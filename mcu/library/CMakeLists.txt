# A Zephyr module, or a static library named wardwatch for any other CMake project.
cmake_minimum_required(VERSION 3.13)

if(COMMAND zephyr_library_named)
  zephyr_library_named(wardwatch)
  zephyr_include_directories(include)
else()
  project(wardwatch C ASM)
  add_library(wardwatch STATIC)
  target_include_directories(wardwatch PUBLIC include)
endif()

file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/src/*.c ${CMAKE_CURRENT_LIST_DIR}/src/*.S)
target_sources(wardwatch PRIVATE ${sources})
# The kernels rely on unrolling, which the usual -Os leaves out.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O2)
