# Each NAME_fuzzer.c is a libFuzzer program. They link only in the build that `./dev fuzz` makes;
# in any other they are just compiled, so that they keep up with the code and get linted.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS fuzz/*_fuzzer.c)
if(NOT PAINTWIRE_SANITIZE MATCHES "fuzzer-no-link")
    add_library(fuzzers OBJECT ${fuzzer_sources} fuzz/fuzz.c)
    target_link_libraries(fuzzers PRIVATE test_support)
    return()
endif()

add_library(fuzz_support OBJECT fuzz/fuzz.c)
target_link_libraries(fuzz_support PUBLIC test_support)
foreach(source IN LISTS fuzzer_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
