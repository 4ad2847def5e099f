cmake_minimum_required(VERSION 3.25)
project(paintwire VERSION 0.1.0 LANGUAGES C)

set(PAINTWIRE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror)
# Contraction would make pixels depend on the instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
if(PAINTWIRE_SANITIZE)
    add_compile_options(-fsanitize=${PAINTWIRE_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PAINTWIRE_SANITIZE})
endif()
if(PAINTWIRE_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
    add_compile_definitions(PWR_CHECK_THREADS)
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/library.cmake)

# Dependencies point one way: server -> raster -> codec, and server -> client -> codec.
paintwire_library(codec)
paintwire_library(client codec)
paintwire_library(raster codec)
paintwire_library(server client raster)

include(cmake/libpaintwire.cmake)
add_subdirectory(examples/c)
add_subdirectory(tools/load)

pkg_check_modules(cmocka QUIET cmocka)
if(cmocka_FOUND)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
    add_subdirectory(tools/bench EXCLUDE_FROM_ALL)
else()
    message(STATUS "cmocka is not installed, so there are no tests or benchmarks")
endif()

include(cmake/install.cmake)
