add_executable(tile_bench EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/tile_bench.c
                                           ${CMAKE_CURRENT_LIST_DIR}/scenes.c)
target_link_libraries(tile_bench PRIVATE test_support)
set_target_properties(tile_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(unit_tests tile_bench) # so that it always builds

# build/gpu-kit: the Vulkan tests and the benchmark, to run here or on a machine with no tools.
set(gpu_programs vulkan_test vulkan_memory_test vulkan_device_test vulkan_scenes_test
                 vulkan_run_test vulkan_encoder_test tile_bench)
add_custom_target(gpu_kit
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/pack ${PROJECT_BINARY_DIR}/gpu-kit ${gpu_programs}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(gpu_kit ${gpu_programs})
