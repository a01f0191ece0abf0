tilescope_add_folders()
tilescope_test(intrinsics USES probes convert)
