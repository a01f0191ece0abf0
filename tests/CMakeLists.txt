find_package(GTest REQUIRED)
include(GoogleTest)
tilescope_add_folders()
