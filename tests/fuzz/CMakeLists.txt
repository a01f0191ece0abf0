tilescope_add_folders()
tilescope_test(fuzz USES fuzz_targets)
