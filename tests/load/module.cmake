file(GLOB load_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(paintwire-load ${load_sources} ${PROJECT_SOURCE_DIR}/demo/pen.c)
target_link_libraries(paintwire-load PRIVATE server)
