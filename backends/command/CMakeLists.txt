conformance_worker(command)
