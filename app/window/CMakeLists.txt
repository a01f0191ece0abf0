tilescope_library(window QT USES views files)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/examples/*.cu)
qt_add_resources(tilescope_window examples PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${examples})
