# Each programs/NAME_bench.c is a program that `./dev bench` builds and runs. They share the rest.
file(GLOB bench_sources CONFIGURE_DEPENDS programs/*_bench.c)
file(GLOB bench_support CONFIGURE_DEPENDS programs/*.c)
list(REMOVE_ITEM bench_support ${bench_sources})
foreach(source IN LISTS bench_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source} ${bench_support})
    target_link_libraries(${name} PRIVATE test_support)
    add_dependencies(${name} paintwire)
endforeach()

# The `peers` target is a program for each other rasterizer that is installed.
add_custom_target(peers)
function(add_peer name)
    set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/peers)
    add_executable(${name}_peer EXCLUDE_FROM_ALL ${folder}/main.c ${folder}/${name}.c)
    target_link_libraries(${name}_peer PRIVATE m ${ARGN})
    paintwire_use(${name}_peer glib-2.0 jansson)
    add_dependencies(peers ${name}_peer)
endfunction()

# Its package has no version file, and the names in its C API date from 0.20.
find_package(blend2d QUIET)
if(blend2d_FOUND)
    add_peer(blend2d blend2d::blend2d)
endif()

add_subdirectory(gpu)
