# Tests put its folder on LD_LIBRARY_PATH.
add_library(fake_driver SHARED fake_driver.cpp)
target_link_libraries(fake_driver PRIVATE tilescope_options)
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_driver)
# Python loads it too, and has no sanitizer's runtime.
target_compile_options(fake_driver PRIVATE -fno-sanitize=all)
target_link_options(fake_driver PRIVATE -fno-sanitize=all)
