target_compile_definitions(server PRIVATE PAINTWIRE_VERSION="${PROJECT_VERSION}")
