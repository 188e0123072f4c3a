/* A ROCm whose functions do nothing, so that all the time measured is the bindings'. */

static char object[64];

#define NOTHING(name) int name() { return 0; }
#define MAKES(name) int name(void **made) { *made = object; return 0; }

NOTHING(hipDeviceSynchronize) NOTHING(hipStreamSynchronize) NOTHING(hipMemcpyAsync) NOTHING(hipModuleLaunchKernel)
NOTHING(hipGetDevice) NOTHING(hipblasSaxpy) NOTHING(hipblasGetPointerMode)
MAKES(hipMalloc) MAKES(hipStreamCreate) MAKES(hipblasCreate) MAKES(hipModuleGetFunction)

int hipRuntimeGetVersion(int *version) { *version = 70253211; return 0; }
