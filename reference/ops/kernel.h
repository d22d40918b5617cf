#pragma once

// What every operator is written with.

#include "reference/core/require.h"
#include "reference/exec/call.h"
