add_subdirectory(fake_driver)
tilescope_test(runner USES run_client runner)
