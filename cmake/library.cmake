# Builds every C file under the folder `name` into the static library of that name, on top of the
# libraries that follow. A subfolder names its own packages and generated files in `module.cmake`.
function(paintwire_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(${name} PUBLIC ${ARGN})

    file(GLOB modules CONFIGURE_DEPENDS ${name}/*/module.cmake)
    foreach(module IN LISTS modules)
        include(${module})
    endforeach()
endfunction()

# Links `target` with the pkg-config packages that follow.
function(paintwire_use target)
    foreach(package IN LISTS ARGN)
        string(MAKE_C_IDENTIFIER ${package} prefix)
        pkg_check_modules(${prefix} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
        target_link_libraries(${target} PUBLIC PkgConfig::${prefix})
    endforeach()
endfunction()
