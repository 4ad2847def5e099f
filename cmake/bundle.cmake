# CPack runs this on the staged files. It gives the tarball's programs and libpaintwire their
# libraries, which they then find beside themselves, wherever they are unpacked.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
    return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(bundle ${root}/lib/paintwire)
set(licences ${root}/share/doc/paintwire/bundled)
file(MAKE_DIRECTORY ${bundle} ${licences})

# These stay the machine's own: OpenSSL for its security updates and its authorities, and the C
# runtime because GPU drivers load into the process.
set(from_system "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|ssl|crypto)\\.so")
file(GLOB programs ${root}/bin/*)
file(GLOB own_library ${root}/lib/libpaintwire.so.*.*.*)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${own_library}
     RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES ${from_system})

# libwebsockets loads this plugin as it runs, from beside itself: see server/loop/loop.c.
set(plugin ${libraries})
list(FILTER plugin INCLUDE REGEX "/libwebsockets\\.so")
cmake_path(REPLACE_FILENAME plugin libwebsockets-evlib_ev.so)
list(APPEND libraries ${plugin})

function(search_in file folder)
    execute_process(COMMAND patchelf --set-rpath ${folder} ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${bundle}/${name})
    search_in(${bundle}/${name} "$ORIGIN")

    execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    file(COPY_FILE /usr/share/doc/${package}/copyright ${licences}/${package})
endforeach()

foreach(program IN LISTS programs)
    search_in(${program} "$ORIGIN/../lib/paintwire")
endforeach()
search_in(${own_library} "$ORIGIN/paintwire")
