file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(paintwire-load ${sources})
target_link_libraries(paintwire-load PRIVATE server)
