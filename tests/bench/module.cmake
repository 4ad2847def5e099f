# Each NAME_bench.c is a program that `./dev bench` builds and runs; support/ holds what they share.
file(GLOB bench_support CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/support/*.c)
file(GLOB bench_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_bench.c)
foreach(source IN LISTS bench_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source} ${bench_support})
    target_link_libraries(${name} PRIVATE server)
    add_dependencies(${name} paintwire)
endforeach()
