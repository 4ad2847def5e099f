add_executable(hello hello.c)
target_link_libraries(hello PRIVATE libpaintwire)

file(GLOB sources CONFIGURE_DEPENDS demo/*.c)
add_executable(paintwire-demo ${sources})
target_link_libraries(paintwire-demo PRIVATE libpaintwire m)
