#include "runner/cli/command_line.h"

int main(int argc, char** argv) { return conformance::run_command_line(argc, argv); }
