tilescope_library(window USES views files)
set_target_properties(tilescope_window PROPERTIES AUTOMOC ON)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/examples/*.cu)
qt_add_resources(tilescope_window examples PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${examples})
