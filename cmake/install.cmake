# What `cmake --install` puts in place, and the two packages that CPack makes of it.
include(GNUInstallDirs)

find_program(NODE node REQUIRED)
set(manual ${PROJECT_SOURCE_DIR}/tools/manual)
add_custom_command(OUTPUT paintwire.1.gz
    COMMAND ${NODE} ${manual}/manual.js $<TARGET_FILE:paintwire> paintwire.1.gz
    DEPENDS paintwire ${manual}/manual.js ${manual}/paintwire.1
    COMMENT "Writing the man page")
add_custom_target(manual ALL DEPENDS paintwire.1.gz)

install(TARGETS paintwire paintwire-load)
install(FILES ${PROJECT_BINARY_DIR}/paintwire.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs deploy TYPE DOC PATTERN .env EXCLUDE)

# The library, and what pkg-config and find_package need to use it.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/paintwire)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE include_from_lib)
configure_file(${CMAKE_CURRENT_LIST_DIR}/paintwire.pc.in paintwire.pc @ONLY)
write_basic_package_version_file(paintwire-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS libpaintwire EXPORT paintwire INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT paintwire NAMESPACE paintwire:: FILE paintwire-config.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/paintwire-config-version.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/paintwire.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES examples/c/hello.c DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Paintwire authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "network remote-rendering server")
set(CPACK_PACKAGE_DESCRIPTION
"Producers stream paint ops over a WebSocket. Paintwire keeps them as a scene,
rasterizes the tiles that each viewer needs on Vulkan or in SIMD, and streams
them back compressed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
# So that the packages do not depend on the builder's umask.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# The fonts are for the library's text. libwebsockets loads its plugin only as it runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-liberation, libwebsockets-evlib-ev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
