# These are in the library as they are, for the baseline, and again for each wider set.
set(simd_sources cpu/shade_pass.c cpu/locate_points.c coverage/fill.c coverage/hairline.c)
list(TRANSFORM simd_sources PREPEND ${PROJECT_SOURCE_DIR}/raster/)
# A command writes a register only in the rows that later ones read, which GCC cannot see.
# Windings are allowed to wrap round.
set_source_files_properties(${simd_sources} PROPERTIES COMPILE_OPTIONS
                            "-O3;-fwrapv;$<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;--param=max-unswitch-insns=150>")

function(paintwire_instruction_set name)
    add_library(simd_${name} OBJECT ${simd_sources})
    target_compile_definitions(simd_${name} PRIVATE PWR_INSTRUCTION_SET=_${name})
    target_compile_options(simd_${name} PRIVATE ${ARGN})
    target_link_libraries(simd_${name} PRIVATE codec)
    target_sources(raster PRIVATE $<TARGET_OBJECTS:simd_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
    paintwire_instruction_set(avx2 ${avx2})
    paintwire_instruction_set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()
