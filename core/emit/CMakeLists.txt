tilescope_library(emit USES tile_ir)

set(runtime ${PROJECT_SOURCE_DIR}/resources/launcher/runtime.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime})
file(READ ${runtime} runtime_text)
file(CONFIGURE OUTPUT runtime.py.inc CONTENT "R\"python(@runtime_text@)python\"\n" @ONLY)
target_include_directories(tilescope_emit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
