# The shared library: what the public header needs of `client` and `codec`, and no other symbol.
foreach(part client codec)
    set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${part} PRIVATE -fno-semantic-interposition)
endforeach()

# The linker takes from an archive only what is asked for, so each public function is asked for.
set(public_header ${PROJECT_SOURCE_DIR}/client/include/paintwire.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_header})
file(STRINGS ${public_header} declarations REGEX "^[a-z].*[ *]paintwire_[a-z_]+\\(")
list(TRANSFORM declarations REPLACE "^.*[ *](paintwire_[a-z_]+)\\(.*$" "\\1" OUTPUT_VARIABLE functions)
list(FILTER functions INCLUDE REGEX "^paintwire_[a-z_]+$")
list(TRANSFORM functions PREPEND LINKER:--require-defined=)

set(exports ${PROJECT_BINARY_DIR}/generated/libpaintwire.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "PAINTWIRE_0 { global: paintwire_*; local: *; };\n")

add_library(libpaintwire SHARED ${PROJECT_SOURCE_DIR}/client/canvas/status.c)
target_link_libraries(libpaintwire PRIVATE client)
target_include_directories(libpaintwire INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/include>)
# GLib and fontconfig cannot be unloaded, and neither can a library that uses them.
target_link_options(libpaintwire PRIVATE ${functions}
                    LINKER:--version-script=${exports},--as-needed,-z,nodelete)
set_target_properties(libpaintwire PROPERTIES OUTPUT_NAME paintwire EXPORT_NAME paintwire
                      VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER ${public_header}
                      LINK_DEPENDS ${exports})
