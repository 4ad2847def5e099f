# Each unit/FOLDER/NAME_test.c is one cmocka program; support/ holds what they share.
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC server)
paintwire_use(test_support cmocka)

# These try limits at their boundaries, so they run under a cap on memory, which a sanitizer's
# reservations would exceed.
set(capped_tests compositor export image image_file mailbox paint_refusal protocol scratch session
                 session_cache session_hold storage token path_flattener viewer_limits)
list(TRANSFORM capped_tests APPEND _test)

add_custom_target(unit_tests)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*/*_test.c)
foreach(source IN LISTS unit_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(unit_tests ${name})
    set(cap "")
    if(name IN_LIST capped_tests AND NOT PAINTWIRE_SANITIZE)
        set(cap prlimit --data=1073741824)
    endif()
    add_test(NAME ${name} COMMAND ${cap} $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# It connects to the program, built with the same sanitizers.
add_dependencies(library_connection_test paintwire)
target_compile_definitions(library_connection_test
                           PRIVATE PAINTWIRE_PROGRAM="$<TARGET_FILE:paintwire>")

# These use threads, and `./dev test thread` runs them under ThreadSanitizer.
set(threaded_tests compositor export library_connection mailbox rasterizer_pool scratch session
                   session_cache session_hold storage task_graph text_service tile_manager)
list(TRANSFORM threaded_tests APPEND _test)
set_tests_properties(${threaded_tests} PROPERTIES LABELS threaded)
add_custom_target(threaded_tests)
add_dependencies(threaded_tests ${threaded_tests})

file(GLOB modules CONFIGURE_DEPENDS */module.cmake)
foreach(module IN LISTS modules)
    include(${module})
endforeach()
