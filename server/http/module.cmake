paintwire_use(server libwebsockets jansson)

# Embeds whatever `npm run -w web-client build` has made. Without it the server has no pages.
file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web-client/dist/app/*)
set(listing "")
set(index 0)
foreach(asset IN LISTS assets)
    get_filename_component(asset_name ${asset} NAME)
    string(APPEND listing "ASSET(${index}, \"${asset_name}\", \"${asset}\")\n")
    math(EXPR index "${index} + 1")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/server/http/assets.inc CONTENT "${listing}")
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/assets.c PROPERTIES OBJECT_DEPENDS "${assets}")
