paintwire_use(codec glib-2.0)
target_link_libraries(codec PUBLIC Threads::Threads m)
