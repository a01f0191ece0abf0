add_library(tilescope_options INTERFACE)
target_include_directories(tilescope_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(tilescope_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

# One static library from the sources in the current folder: tilescope_library(lift USES analysis).
# USES names the project's libraries that it may include; LINKS names outside ones.
function(tilescope_library name)
  cmake_parse_arguments(arg "" "" "USES;LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  add_library(tilescope_${name} STATIC ${sources})
  set_target_properties(tilescope_${name} PROPERTIES LINKER_LANGUAGE CXX)
  list(TRANSFORM arg_USES PREPEND tilescope_)
  target_link_libraries(tilescope_${name} PUBLIC tilescope_options ${arg_USES} ${arg_LINKS})
endfunction()

# One GoogleTest program from the sources in the current folder: tilescope_test(lift USES lift).
function(tilescope_test name)
  cmake_parse_arguments(arg "" "" "USES;LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  list(TRANSFORM arg_USES PREPEND tilescope_)
  target_link_libraries(test_${name} PRIVATE ${arg_USES} ${arg_LINKS} GTest::gmock GTest::gtest_main)
  target_compile_definitions(test_${name} PRIVATE TILESCOPE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST)
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
macro(tilescope_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endmacro()
