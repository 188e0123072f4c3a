// The function pointers through which CUDA is called. They are filled in when its libraries are loaded.
#pragma once

#define EXPORTED extern "C" __attribute__((visibility("default")))

struct Slot {
    const char *library, *symbol;
    void **address;
};
extern const Slot slots[];  // generated; an empty one ends it

// A pointer's target until it is filled in, and if the library lacks the symbol. No real CUDA status is negative.
constexpr int ABSENT = -1;
int absent_function();
