/* A listener for the recording library that is quick enough for half a million calls. witness.py reads what it saw. */
#include <stdbool.h>
#include <string.h>

struct Traits { int kind, size; };
struct Argument { const char *name; void *place; struct Traits own, target; bool writable; };
struct Sighting { void *address; long target_size; };

enum { CAPACITY = 256, JUNK = 0xa5, FAILURE = 1 };

struct Sighting sightings[CAPACITY];
int sighting_count;
bool failing;          /* Every call fails, and leaves junk in its outputs as ROCm may. */
void *next_allocation; /* What hipMalloc returns. */

/* The last of the arguments is the function's result. */
void witness(const char *function, struct Argument *arguments, int count) {
    struct Argument *result = &arguments[count - 1];
    bool fails = failing && result->own.kind == 'e';
    for (struct Argument *argument = arguments; argument < result; argument++) {
        void *address = argument->own.kind == 'p' ? *(void **)argument->place : NULL;
        if (!address) continue;
        if (sighting_count < CAPACITY) sightings[sighting_count++] = (struct Sighting){address, argument->target.size};
        if (fails && argument->writable) memset(address, JUNK, argument->target.size);
    }
    if (fails) *(int *)result->place = FAILURE;
    else if (strcmp(function, "hipMalloc") == 0 && next_allocation) **(void ***)arguments[0].place = next_allocation;
}
