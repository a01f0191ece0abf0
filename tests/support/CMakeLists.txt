tilescope_library(test_support USES frontend)
target_compile_definitions(tilescope_test_support PRIVATE TILESCOPE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
