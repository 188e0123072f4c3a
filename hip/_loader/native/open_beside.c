/* This library is linked with the search path $ORIGIN, and dlopen() searches the path of whichever library calls it. */
#include <dlfcn.h>
#include <stddef.h>

/* Opens `name` in the folder from which this library was loaded. Returns whether it could. */
__attribute__((visibility("default"))) int open_beside(const char *name) { return dlopen(name, RTLD_LAZY) != NULL; }
