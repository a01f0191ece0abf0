set(child ${CMAKE_CURRENT_SOURCE_DIR}/conversion_child.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${child})
file(READ ${child} child_text)
file(CONFIGURE OUTPUT conversion_child.py.inc CONTENT "R\"python(@child_text@)python\"\n" @ONLY)
set(macros ${PROJECT_SOURCE_DIR}/resources/prelude/tilescope/libc_macros.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${macros})
file(READ ${macros} macros_text)
file(CONFIGURE OUTPUT libc_macros.h.inc CONTENT "R\"macros(@macros_text@)macros\"\n" @ONLY)

tilescope_library(runner USES run_protocol LINKS ${CMAKE_DL_LIBS})
target_include_directories(tilescope_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# These go through every byte of large arrays and sources.
set_source_files_properties(arrays.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
add_subdirectory(program)
