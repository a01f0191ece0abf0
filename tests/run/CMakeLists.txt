tilescope_test(run USES run_client)
