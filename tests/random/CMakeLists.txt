tilescope_add_folders()
tilescope_test(random USES optimised)
