tilescope_test(mutation USES cases trial)
