#pragma once

#include <string>
#include <vector>

// clang's options as NVRTC's. NVRTC's own pass through, and it refuses what neither knows.
struct Options {
    std::vector<std::string> list;
    std::string error;  // for the log, if they cannot be used

    Options(int count, const char *const *given);
};
