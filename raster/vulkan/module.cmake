paintwire_use(raster vulkan)
find_program(GLSLC glslc REQUIRED)

# Compiles `name`.comp into `name`.spv.inc: its words, as the contents of a C array.
# The shaders need nothing past SPIR-V 1.0, the only version that every glslc can assemble.
# Drivers optimise for themselves; glslc's optimiser would fuse and reorder the arithmetic.
function(paintwire_shader name)
    set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shaders)
    set(output ${PROJECT_BINARY_DIR}/generated/raster/vulkan/shaders/${name})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/raster/vulkan/shaders)
    add_custom_command(
        OUTPUT ${output}.spv.inc
        COMMAND ${GLSLC} --target-env=vulkan1.0 -Werror -O0 -I ${PROJECT_SOURCE_DIR} -S
                -MD -MF ${output}.d -MT ${output}.spv.inc -o ${output}.spvasm ${folder}/${name}.comp
        COMMAND ${CMAKE_COMMAND} -DASSEMBLY=${output}.spvasm -P ${folder}/no_contraction.cmake
        COMMAND ${GLSLC} --target-env=vulkan1.0 -c -mfmt=num -o ${output}.spv.inc ${output}.spvasm
        DEPENDS ${folder}/${name}.comp ${folder}/no_contraction.cmake
        DEPFILE ${output}.d
        COMMENT "Compiling ${name}.comp to SPIR-V")
    target_sources(raster PRIVATE ${output}.spv.inc)
endfunction()

foreach(shader shade flat_run pack transform huffman emit)
    paintwire_shader(${shader})
endforeach()
