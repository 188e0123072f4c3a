// The language is built in. A program that asks for this header may also expect these, as hipcc gives them.
#pragma once

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
