# CPack runs this once it has installed tilescope. The Debian package names its libraries, and an archive carries them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/bundle ${CPACK_TEMPORARY_DIRECTORY} ${CPACK_TILESCOPE_QT_PLUGINS}
    COMMAND_ERROR_IS_FATAL ANY)
endif()
