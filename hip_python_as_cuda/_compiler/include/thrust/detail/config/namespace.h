// Thrust is not supplied, but CuPy's headers put their own complex numbers into its namespace.
#pragma once

#define THRUST_NAMESPACE_BEGIN namespace thrust {
#define THRUST_NAMESPACE_END }
