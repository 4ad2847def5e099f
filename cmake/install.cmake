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
# The fonts are for the scenes of paintwire-load. libwebsockets loads its plugin only as it runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-liberation, libwebsockets-evlib-ev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
