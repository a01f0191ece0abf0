if(NOT TARGET tile_cuda_checks)
  return()
endif()

# With the shared CUDA runtime, so that simulated_runtime.cpp can take the place of its functions.
tilescope_test(tile_cuda USES convert gallery test_support LINKS tile_cuda_checks $<TARGET_FILE:tile_cuda> CUDA::cudart)
