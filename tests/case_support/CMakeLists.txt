tilescope_library(cases USES frontend sim)
target_compile_definitions(tilescope_cases PRIVATE TILESCOPE_CASES_DIR="${PROJECT_SOURCE_DIR}/tests/cases")
