set(TILESCOPE_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python
  CACHE FILEPATH "A Python with packaging/requirements.txt installed")

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_test(NAME python.${name} COMMAND ${TILESCOPE_PYTHON} -m pytest -q ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT TILESCOPE=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tilescope)
endforeach()

# For test_includes.py: a line for each target, with its folder and what it links.
function(tilescope_list_targets folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(links TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(STATIC_LIBRARY|EXECUTABLE)$")
      file(APPEND ${PROJECT_BINARY_DIR}/targets.tsv "${target}\t${folder}\t${links}\n")
    endif()
  endforeach()
  get_property(below DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS below)
    tilescope_list_targets(${inner})
  endforeach()
endfunction()

file(REMOVE ${PROJECT_BINARY_DIR}/targets.tsv)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL tilescope_list_targets ${PROJECT_SOURCE_DIR})
