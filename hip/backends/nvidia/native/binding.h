// The pointers through which CUDA is called, and their filling.
#pragma once

#define EXPORTED extern "C" __attribute__((visibility("default")))

struct Slot {
    const char *library, *symbol;
    void **address;
};
extern const Slot slots[];  // generated; an empty one ends it

// What a slot holds until it is filled, and for good if the library lacks the symbol. No CUDA status is negative.
constexpr int ABSENT = -1;
int absent_function();
