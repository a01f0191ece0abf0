add_subdirectory(fake_driver)
tilescope_test(run USES run_client runner)
