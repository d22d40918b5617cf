conformance_library(device FOLDERS . PUBLIC conformance::protocol)
