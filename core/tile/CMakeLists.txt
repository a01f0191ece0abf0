tilescope_add_folders()
