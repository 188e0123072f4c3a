// The language is built in. hipcc's header also gives these, but hiprtc's does not.
#pragma once

#ifndef __HIP_AS_ON_ROCM__
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#endif
