paintwire_use(codec glib-2.0)
target_link_libraries(codec PUBLIC Threads::Threads m)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/version.c PROPERTIES
                            COMPILE_DEFINITIONS PAINTWIRE_VERSION="${PROJECT_VERSION}")
