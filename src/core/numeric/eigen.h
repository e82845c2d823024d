#pragma once

// Eigen's headers give hundreds of warnings unless they are included as system headers.
#pragma GCC system_header
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
