paintwire_use(codec libprotobuf-c libzstd)

find_program(PROTOC_C protoc-c REQUIRED)
file(GLOB schemas CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.proto)
set(generated ${PROJECT_BINARY_DIR}/generated/codec/protocol)
set(copies "")
set(outputs "")
foreach(schema IN LISTS schemas)
    # C names come from a schema's package, so C is generated from copies that share one.
    get_filename_component(stem ${schema} NAME_WE)
    file(READ ${schema} text)
    string(REGEX REPLACE "\npackage [a-z.]+" "\npackage pwr" text "${text}")
    string(REGEX REPLACE " paintwire\\.([A-Z])" " \\1" text "${text}")
    file(CONFIGURE OUTPUT ${generated}/${stem}.proto CONTENT "${text}" @ONLY)
    list(APPEND copies ${generated}/${stem}.proto)
    list(APPEND outputs ${generated}/${stem}.pb-c.c ${generated}/${stem}.pb-c.h)
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schemas})

add_custom_command(OUTPUT ${outputs}
    COMMAND ${PROTOC_C} --proto_path=${generated} --c_out=${generated} ${copies}
    DEPENDS ${copies}
    COMMENT "Generating the protocol's C code")
target_sources(codec PRIVATE ${outputs})
# The generated files include each other by bare name.
target_include_directories(codec PUBLIC ${generated})
