/* A ROCm whose functions do nothing, so that all the time measured is the bindings'. */

static char object[64], kernels[64][64];
static unsigned kernel_count;

#define NOTHING(name) int name() { return 0; }
#define MAKES(name) int name(void **made) { *made = object; return 0; }

NOTHING(hipDeviceSynchronize) NOTHING(hipStreamSynchronize) NOTHING(hipMemcpyAsync) NOTHING(hipModuleLaunchKernel)
NOTHING(hipblasSaxpy) NOTHING(hipblasGetPointerMode)
MAKES(hipMalloc) MAKES(hipStreamCreate) MAKES(hipblasCreate) MAKES(hipModuleLoadData)

int hipGetDevice(int *device) { *device = 0; return 0; }
int hipRuntimeGetVersion(int *version) { *version = 70253211; return 0; }

/* Signatures are looked up by address, so each kernel needs its own. */
int hipModuleGetFunction(void **kernel) { *kernel = kernels[kernel_count++ % 64]; return 0; }
