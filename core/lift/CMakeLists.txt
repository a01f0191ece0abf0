tilescope_add_folders()
tilescope_library(lift USES prepare lift_recognise lift_reindex lift_rebuild)
