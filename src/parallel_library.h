#pragma once

// Version 5 of RcppParallel warns under C++17 unless it is included as a system header.
#pragma GCC system_header
#include <RcppParallel.h>
