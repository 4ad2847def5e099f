# shade_rounds.c is in the library as it is, for the baseline, and again for each wider set.
set(kernel_source ${PROJECT_SOURCE_DIR}/raster/cpu/shade_rounds.c)
# A command writes a register only in the rows that later ones read, which GCC cannot see.
set_source_files_properties(${kernel_source} PROPERTIES COMPILE_OPTIONS
                            "-O3;$<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")

function(paintwire_kernel name)
    add_library(kernel_${name} OBJECT ${kernel_source})
    target_compile_definitions(kernel_${name} PRIVATE SHADE_ROUNDS=pwr_shade_rounds_${name})
    target_compile_options(kernel_${name} PRIVATE ${ARGN})
    target_sources(raster PRIVATE $<TARGET_OBJECTS:kernel_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    paintwire_kernel(avx2 -mavx2)
    paintwire_kernel(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()
