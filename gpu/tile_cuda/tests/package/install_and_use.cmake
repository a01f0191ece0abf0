# Installs the library, then builds and runs a project that knows only C and finds it there.
set(work ${BUILT}/package_test)
file(REMOVE_RECURSE ${work})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILT} --prefix ${work}/prefix COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work} -DCMAKE_PREFIX_PATH=${work}/prefix
  -DCMAKE_C_COMPILER=${COMPILER} -DCUDAToolkit_ROOT=${TOOLKIT} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${work} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${work}/user COMMAND_ERROR_IS_FATAL ANY)
